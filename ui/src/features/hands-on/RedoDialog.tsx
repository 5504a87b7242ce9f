import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { addressOf, call, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field } from "../../components/Form";

export function RedoDialog({ id, turn }: { id: RunId; turn: string }) {
  const { showTab } = useMoves();
  const [note, setNote] = useState("");
  const redo = useAction(() => call("redo", { ...addressOf(id), turn, note }), {
    run: id,
    inlineError: true,
    move: () => showTab("activity", "newest"),
  });
  return (
    <ActionDialog
      title="Cancel this turn and repeat it"
      description="What it has written is saved as a patch and dropped. It loses no attempt."
      action={redo}
      submit="Repeat the turn"
      ready={note.trim() !== ""}
      showsKey
    >
      <Field label="What should it do differently?">
        <textarea name="note" rows={5} value={note} onChange={(event) => setNote(event.target.value)} />
      </Field>
    </ActionDialog>
  );
}
