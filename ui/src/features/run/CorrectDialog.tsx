import { useQuery } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import { call, type SettingsView } from "../../backend";
import { settingsQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Dialog } from "../../components/Dialog";
import { TextField } from "../../components/Form";
import { Spans } from "../../components/Spans";
import { Failure, Loading } from "../../components/states";
import { useTyped } from "../../components/useTyped";
import type { RunProps } from "../../runs/props";
import { leadOf } from "../../runs/standing";
import { faultsOf, toForm, toSettings } from "../settings/form";
import { CommandList } from "../settings/lists";
import { Operation, useOperation } from "./Operation";
import { perform } from "./useRunControls";
import "../settings/settings.css";

/** Corrects the checks or the set-up that a run has stopped at, and goes on with them. */
export function CorrectDialog({ id, run }: RunProps) {
  const { data, error, refetch } = useQuery(settingsQuery(id.root));
  if (data) return <Correction id={id} run={run} view={data} />;
  return (
    <Dialog title={TITLE} description={DESCRIPTION}>
      <div className="dialog-body">
        {error ? <Failure error={error} retry={refetch} /> : <Loading what="the settings" />}
      </div>
    </Dialog>
  );
}

const TITLE = "Correct the checks or the set-up";
const DESCRIPTION = "This is saved in the repository's settings, so it applies to later runs too.";

function Correction({ id, run, view: { settings, suggestions } }: RunProps & { view: SettingsView }) {
  const { setOverlay } = useMoves();
  const operation = useOperation(id);
  // Where the settings name none, the run has those that were found in the project's files.
  const inUse = {
    checks: settings.checks.length > 0 ? settings.checks : suggestions.checks,
    setup: settings.setup ?? suggestions.setup ?? "",
  };
  const { fields, change, forget } = useTyped(`correct ${id.root}`, inUse);
  const form = { ...toForm(settings), ...fields };
  const fault = faultsOf(form).checks;

  const correct = useAction(
    async () => {
      const isEdited = JSON.stringify(fields) !== JSON.stringify(inUse);
      if (isEdited) await call("save_settings", { folder: id.root, before: settings, after: toSettings(form) });
      await perform(id, "reload");
    },
    { run: id, inlineError: true, onDone: forget, move: () => setOverlay(null) },
  );

  return (
    <ActionDialog
      title={TITLE}
      description={DESCRIPTION}
      action={correct}
      progress={operation && <Operation id={id} text={operation} />}
      ready={!fault}
      submit="Save and continue"
    >
      {run.summary.reason && (
        <p className="verbatim">
          <Spans text={leadOf(run.summary.reason)} />
        </p>
      )}
      <TextField
        label="Set-up command"
        name="setup"
        placeholder="None"
        value={fields.setup}
        onChange={(setup) => change({ setup })}
      />
      <fieldset className="settings-fields" aria-label="Checks">
        <strong>Checks</strong>
        <CommandList
          noun="check"
          entries={fields.checks}
          blank={{ name: "", command: "" }}
          fault={fault}
          onChange={(checks) => change({ checks })}
        />
      </fieldset>
    </ActionDialog>
  );
}
