import { ThumbsDown, ThumbsUp } from "lucide-react";
import { addressOf, call, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Field } from "../../components/Form";
import { Failure } from "../../components/states";
import { useTyped } from "../../components/useTyped";
import { runKey } from "../sidebar/queue";

export function VoteForm({ id }: { id: RunId }) {
  const {
    fields: { reason },
    change,
    forget,
  } = useTyped(`vote ${runKey(id)}`, { reason: "" });
  const vote = useAction(
    (support: boolean) => call("ask", { ...addressOf(id), request: { kind: "vote", support, reason: reason.trim() } }),
    { run: id, inlineError: true, onDone: forget },
  );
  const disabled = !reason.trim() || vote.isPending;
  return (
    <section className="vote" aria-label="Your vote">
      {vote.isError && <Failure error={vote.error} />}
      <Field label="Your vote decides. Give the team your reason.">
        <textarea name="reason" rows={2} value={reason} onChange={(event) => change({ reason: event.target.value })} />
      </Field>
      <Button icon={ThumbsDown} disabled={disabled} onClick={() => vote.mutate(false)}>
        Oppose: keep the plan
      </Button>
      <Button icon={ThumbsUp} disabled={disabled} onClick={() => vote.mutate(true)}>
        Support: plan again
      </Button>
    </section>
  );
}
