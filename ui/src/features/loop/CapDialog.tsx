import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { commands, type LoopSummary, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Field, Form } from "../../components/Form";
import { Failure } from "../../components/states";
import { count } from "../../text/format";

const USUAL_RAISE = 5;

export function CapDialog({ id: { root, name }, loop }: { id: RunId; loop: LoopSummary }) {
  const { setOverlay } = useMoves();
  const [used] = useState(loop.iteration ?? 0);
  const [text, setText] = useState(String(used + USUAL_RAISE));
  const raise = useAction((cap: number) => commands.raiseCap(root, name, cap), {
    inlineError: true,
    move: () => setOverlay(null),
  });
  const valid = /^\d{1,6}$/.test(text.trim()) && Number(text) > used;
  return (
    <Dialog title="Raise the cap" description={`It has used ${count(used, "iteration")}, and goes on at once.`}>
      <Form onSubmit={() => raise.mutate(Number(text))}>
        <div className="dialog-body">
          <Field label="Iterations in all" error={valid ? undefined : `Give a whole number above ${used}.`}>
            <input name="cap" inputMode="numeric" value={text} onChange={(event) => setText(event.target.value)} />
          </Field>
        </div>
        <footer className="dialog-footer">
          {raise.isError && <Failure error={raise.error} />}
          <Button type="submit" variant="primary" disabled={!valid || raise.isPending}>
            Raise and go on
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
