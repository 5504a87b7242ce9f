import { useQuery } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import { addressOf, type Commands, call } from "../../backend";
import { commandsQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Dialog } from "../../components/Dialog";
import { TextField } from "../../components/Form";
import { Spans } from "../../components/Spans";
import { Failure, Loading } from "../../components/states";
import { useTyped } from "../../components/useTyped";
import type { RunProps } from "../../runs/props";
import { leadOf } from "../../runs/standing";
import { commandsFault, filled } from "../settings/form";
import { CommandList } from "../settings/lists";
import { runKey } from "../sidebar/queue";
import { Operation, useOperation } from "./Operation";
import { perform } from "./useRunControls";
import "../settings/settings.css";

const TITLE = "Correct the checks or the set-up";
const DESCRIPTION = "This is saved in the settings, so it applies to later runs too.";

/** Corrects the checks or the set-up that a run has stopped at, and goes on with them. */
export function CorrectDialog({ id, run }: RunProps) {
  const { data, error, refetch } = useQuery(commandsQuery(id));
  if (data) return <Correction id={id} run={run} before={data} />;
  return (
    <Dialog title={TITLE} description={DESCRIPTION}>
      <div className="dialog-body">
        {error ? <Failure error={error} retry={refetch} /> : <Loading what="the settings" />}
      </div>
    </Dialog>
  );
}

function Correction({ id, run, before }: RunProps & { before: Commands[] }) {
  const { setOverlay } = useMoves();
  const operation = useOperation(id);
  // By repository, only the fields that the user has changed. The others follow the settings.
  const { fields, change, forget } = useTyped<Record<string, Partial<Commands>>>(`correct ${runKey(id)}`, {});
  const typed = before.map((commands) => ({ ...commands, ...fields[commands.repo ?? ""] }));
  const after = typed.map((commands) => ({ ...commands, checks: filled(commands.checks) }));

  const correct = useAction(
    async () => {
      if (JSON.stringify(after) !== JSON.stringify(before))
        await call("save_run_commands", { ...addressOf(id), before, after });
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
      ready={after.every(({ checks }) => !commandsFault(checks))}
      submit="Save and continue"
    >
      {run.summary.reason && (
        <p className="verbatim">
          <Spans text={leadOf(run.summary.reason)} />
        </p>
      )}
      {typed.map((commands) => {
        const key = commands.repo ?? "";
        return (
          <CommandFields
            key={key}
            commands={commands}
            onChange={(part) => change({ [key]: { ...fields[key], ...part } })}
          />
        );
      })}
    </ActionDialog>
  );
}

function CommandFields({ commands, onChange }: { commands: Commands; onChange(part: Partial<Commands>): void }) {
  const { repo, setup, checks } = commands;
  const place = repo === null ? "" : ` in ${repo}`;
  return (
    <>
      <TextField
        label={`Set-up command${place}`}
        name={repo === null ? "setup" : `setup-${repo}`}
        placeholder="None"
        value={setup}
        onChange={(setup) => onChange({ setup })}
      />
      <fieldset className="settings-fields" aria-label={`Checks${place}`}>
        <strong>Checks{place}</strong>
        <CommandList
          noun="check"
          entries={checks}
          blank={{ name: "", command: "" }}
          fault={commandsFault(checks)}
          onChange={(checks) => onChange({ checks })}
        />
      </fieldset>
    </>
  );
}
