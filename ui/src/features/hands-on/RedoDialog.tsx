import { useMoves } from "../../app/navigation";
import { addressOf, call, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field } from "../../components/Form";
import { useTyped } from "../../components/useTyped";
import { runKey } from "../sidebar/queue";

export function RedoDialog({ id, turn }: { id: RunId; turn: string }) {
  const { showTab } = useMoves();
  const {
    fields: { note },
    change,
    forget,
  } = useTyped(`redo ${runKey(id)}`, { note: "" });
  const redo = useAction(() => call("redo", { ...addressOf(id), turn, note }), {
    run: id,
    inlineError: true,
    onDone: forget,
    move: () => showTab("activity", "newest"),
  });
  return (
    <ActionDialog
      title="Cancel this turn and repeat it"
      description="Its changes are saved as a patch and undone. This does not count as a retry."
      action={redo}
      submit="Repeat the turn"
      ready={note.trim() !== ""}
      showsKey
    >
      <Field label="What should it do differently?">
        <textarea name="note" rows={5} value={note} onChange={(event) => change({ note: event.target.value })} />
      </Field>
    </ActionDialog>
  );
}
