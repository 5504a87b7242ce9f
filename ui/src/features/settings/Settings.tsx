import "./settings.css";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { commands, type Settings as Saved, type SettingsView } from "../../backend";
import { settingsQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Form } from "../../components/Form";
import { Scroll } from "../../components/Scroll";
import { Failure, Loading } from "../../components/states";
import { MODIFIER } from "../../text/format";
import { faultsOf, type SettingsForm, toForm, toSettings } from "./form";
import { Agents, Checks } from "./lists";
import { Roles } from "./Roles";
import { Gates, Limits, Sandbox, SetUp } from "./sections";

export function Settings({ root }: { root: string }) {
  const { data, error, refetch } = useQuery(settingsQuery(root));
  if (data) return <Editor root={root} view={data} />;
  if (!error) return <Loading what="tripdeck.toml" />;
  return (
    <div className="padded">
      <Failure error={error} retry={refetch} />
    </div>
  );
}

function Editor({ root, view }: { root: string; view: SettingsView }) {
  // Until the first edit, the form follows the file. From then on `before` tells which keys were edited here.
  const [edit, setEdit] = useState<{ before: Saved; form: SettingsForm } | null>(null);
  const [tried, setTried] = useState(false);
  const { before, form } = edit ?? { before: view.settings, form: toForm(view.settings) };
  const discard = (): void => {
    setEdit(null);
    setTried(false);
  };
  const save = useAction(() => commands.saveSettings(root, before, toSettings(form)), {
    inlineError: true,
    onDone: discard,
  });
  const submit = (): void => {
    setTried(true);
    if (Object.keys(faultsOf(form)).length === 0) save.mutate();
  };
  const section = {
    form,
    faults: tried ? faultsOf(form) : {},
    onChange: (part: Partial<SettingsForm>) => setEdit({ before, form: { ...form, ...part } }),
  };
  const standing = (): string => {
    if (Object.keys(section.faults).length > 0) return "Not saved: mend the marked fields.";
    if (edit) return "Not saved yet.";
    if (save.isSuccess) return "Saved. New runs use it.";
    return view.exists ? "Saving changes only what you edit, and keeps comments." : "Saving creates tripdeck.toml.";
  };
  return (
    <Form className="fill" onSubmit={submit}>
      <Scroll label="Settings">
        <div className="settings">
          <Roles root={root} {...section} />
          <Agents {...section} />
          <Checks suggested={view.suggestions.checks} {...section} />
          <SetUp suggested={view.suggestions} {...section} />
          <Limits {...section} />
          <Gates {...section} />
          <Sandbox {...section} />
        </div>
      </Scroll>
      <footer className="dialog-footer">
        {edit && save.isError && <Failure error={save.error} />}
        <p className="muted settings-standing" role="status" title={view.path}>
          {standing()}
        </p>
        <kbd>{MODIFIER} Enter</kbd>
        <Button
          disabled={!edit}
          onClick={() => {
            discard();
            save.reset();
          }}
        >
          Discard
        </Button>
        <Button type="submit" variant="primary" disabled={!edit || save.isPending}>
          Save
        </Button>
      </footer>
    </Form>
  );
}
