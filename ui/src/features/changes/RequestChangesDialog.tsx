import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { addressOf, call, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field } from "../../components/Form";
import { notify } from "../../components/notices";
import { capitalize } from "../../text/format";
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
      await drafts.send((comments) =>
        call("ask", { ...addressOf(id), request: { kind: "changes", text: text.trim(), comments } }),
      );
      if (looked) await call("mark_looked", { ...addressOf(id), commit: looked }).catch(notify);
    },
    { run: id, inlineError: true, move: () => setOverlay(null) },
  );
  return (
    <ActionDialog
      title="Request changes"
      description={`${capitalize(builder)} makes them. Then the code is checked and judged again.`}
      action={send}
      submit="Send request"
      ready={text.trim() !== "" || comments.length > 0}
      showsKey
    >
      <Field label={comments.length > 0 ? "Anything to add to your comments?" : "What should change, and why?"}>
        <textarea name="request" rows={3} value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
      {comments.map((comment) => (
        <DraftCard key={comment.id} comment={comment} drafts={drafts} quoted fixed />
      ))}
    </ActionDialog>
  );
}
