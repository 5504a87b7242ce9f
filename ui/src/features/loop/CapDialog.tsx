import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { addressOf, call, type LoopSummary, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field } from "../../components/Form";
import { count } from "../../text/format";

const USUAL_RAISE = 5;

export function CapDialog({ id, loop }: { id: RunId; loop: LoopSummary }) {
  const { setOverlay } = useMoves();
  const [used] = useState(loop.iteration ?? 0);
  const [text, setText] = useState(String(used + USUAL_RAISE));
  const raise = useAction(() => call("raise_cap", { ...addressOf(id), max_iterations: Number(text) }), {
    run: id,
    inlineError: true,
    move: () => setOverlay(null),
  });
  const valid = /^\d{1,6}$/.test(text.trim()) && Number(text) > used;
  return (
    <ActionDialog
      title="Raise the cap"
      description={`It has used ${count(used, "iteration")}, and goes on at once.`}
      action={raise}
      submit="Raise and go on"
      ready={valid}
    >
      <Field label="Iterations in all" error={valid ? undefined : `Give a whole number above ${used}.`}>
        <input name="cap" inputMode="numeric" value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
    </ActionDialog>
  );
}
