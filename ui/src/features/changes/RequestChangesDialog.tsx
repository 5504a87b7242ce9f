import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { commands, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Field, Form } from "../../components/Form";
import { notify } from "../../components/notices";
import { Failure } from "../../components/states";
import { capitalize, MODIFIER } from "../../text/format";
import { DraftCard } from "../comments/DraftCard";
import type { Drafts } from "../comments/useDrafts";

interface Props {
  id: RunId;
  builder: string;
  drafts: Drafts;
  /** The commit that the comments were written on. */
  looked?: string;
}

/** Sends every comment on the code as one request. */
export function RequestChangesDialog({ id, builder, drafts, looked }: Props) {
  const { setOverlay } = useMoves();
  const [text, setText] = useState("");
  const { comments } = drafts;
  const send = useAction(
    async () => {
      await drafts.send((comments) => commands.ask(id.root, id.name, { kind: "changes", text: text.trim(), comments }));
      if (looked) await commands.markLooked(id.root, id.name, looked).catch(notify);
    },
    { inlineError: true, move: () => setOverlay(null) },
  );
  return (
    <Dialog
      title="Request changes"
      description={`${capitalize(builder)} makes them. Then the code is checked and judged again.`}
    >
      <Form onSubmit={() => send.mutate()}>
        <div className="dialog-body">
          <Field label={comments.length > 0 ? "Anything to add to your comments?" : "What should change, and why?"}>
            <textarea name="request" rows={3} value={text} onChange={(event) => setText(event.target.value)} />
          </Field>
          {comments.map((comment) => (
            <DraftCard key={comment.id} comment={comment} drafts={drafts} quoted fixed />
          ))}
        </div>
        <footer className="dialog-footer">
          {send.isError && <Failure error={send.error} />}
          <kbd>{MODIFIER} Enter</kbd>
          <Button type="submit" variant="primary" disabled={(!text.trim() && comments.length === 0) || send.isPending}>
            Send request
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
