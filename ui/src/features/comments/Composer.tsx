import "./comments.css";
import { useEffect, useRef } from "react";
import { Button } from "../../components/Button";
import { Form } from "../../components/Form";
import { MODIFIER } from "../../text/format";

interface Props {
  label: string;
  quote?: string | null;
  /** The caller keeps the words, since a row that scrolls out of a long list is dropped. */
  text: string;
  onChange(text: string): void;
  submit?: string;
  onSubmit(text: string): void;
  onCancel(): void;
}

export function Composer({ label, quote, text, onChange, submit = "Add comment", onSubmit, onCancel }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    field.current?.focus({ preventScroll: true });
    // One that holds words is being drawn again as its row scrolls back, and must not pull at the list.
    if (!field.current?.value) field.current?.form?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <Form className="card comment" onSubmit={() => onSubmit(text.trim())}>
      <strong>{label}</strong>
      {quote && <blockquote>{quote}</blockquote>}
      <textarea
        ref={field}
        name="comment"
        aria-label={label}
        rows={2}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && onCancel()}
      />
      <div className="row">
        <Button variant="quiet" className="button push" onClick={onCancel}>
          Cancel
        </Button>
        <Button type="submit" variant="primary" title={`${MODIFIER} Enter`} disabled={!text.trim()}>
          {submit}
        </Button>
      </div>
    </Form>
  );
}
