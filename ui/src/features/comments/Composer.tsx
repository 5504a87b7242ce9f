import "./comments.css";
import { useEffect, useRef } from "react";
import { Button } from "../../components/Button";
import { Form } from "../../components/Form";
import { MODIFIER } from "../../text/format";
import { placeOfComment } from "./place";
import type { Draft, Drafts } from "./useDrafts";

/** A draft's editor. Closing it keeps the words. */
export function Composer({ draft, drafts, quote }: { draft: Draft; drafts: Drafts; quote?: string | null }) {
  const { id, text, thread } = draft;
  const label = thread ? "Reply" : `Comment on ${placeOfComment(draft)}`;
  const field = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    if (!drafts.takesFocus(id)) return;
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(text.length, text.length);
    field.current?.form?.scrollIntoView({ block: "nearest" });
  });

  return (
    <Form className="card comment" onSubmit={() => drafts.close(id)}>
      <strong className="truncate">{label}</strong>
      {quote && <blockquote>{quote}</blockquote>}
      <textarea
        ref={field}
        name="comment"
        aria-label={label}
        rows={2}
        value={text}
        onChange={(event) => drafts.type(id, event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && drafts.close(id)}
      />
      <div className="row">
        <Button variant="quiet" className="button push" onClick={() => drafts.remove(id)}>
          {text.trim() ? "Delete" : "Cancel"}
        </Button>
        <Button type="submit" variant="primary" title={`${MODIFIER} Enter`} disabled={!text.trim()}>
          {thread ? "Add reply" : "Add comment"}
        </Button>
      </div>
    </Form>
  );
}
