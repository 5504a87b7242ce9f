import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { commands, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Field, Form } from "../../components/Form";
import { Failure } from "../../components/states";
import { MODIFIER } from "../../text/format";

export function RedoDialog({ id: { root, name }, turn }: { id: RunId; turn: string }) {
  const { showTab } = useMoves();
  const [note, setNote] = useState("");
  const redo = useAction(() => commands.repeatTurn(root, name, turn, note), {
    inlineError: true,
    move: () => showTab("activity", "newest"),
  });
  return (
    <Dialog
      title="Cancel this turn and repeat it"
      description="What it has written is saved as a patch and dropped. It loses no attempt."
    >
      <Form onSubmit={() => redo.mutate()}>
        <div className="dialog-body">
          <Field label="What should it do differently?">
            <textarea name="note" rows={5} value={note} onChange={(event) => setNote(event.target.value)} />
          </Field>
        </div>
        <footer className="dialog-footer">
          {redo.isError && <Failure error={redo.error} />}
          <kbd>{MODIFIER} Enter</kbd>
          <Button type="submit" variant="primary" disabled={!note.trim() || redo.isPending}>
            Repeat the turn
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
