import { PencilLine } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Button } from "../../components/Button";
import { Field } from "../../components/Form";
import { Scroll } from "../../components/Scroll";
import { Markdown } from "../../markdown/Markdown";

interface Props {
  usual: { title: string; body: string };
  /** The user's own message, once they have begun to edit. */
  typed: string | undefined;
  isPullRequest: boolean;
  onChange(message: string | undefined): void;
}

/** What the commit or the pull request says. */
export function MessageField({ usual: { title, body }, typed, isPullRequest, onChange }: Props) {
  // It takes the keyboard when editing begins, but not when the dialog opens with an earlier edit.
  const [hasBegun, setBegun] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!hasBegun) return;
    field.current?.focus();
    field.current?.scrollIntoView({ block: "center" });
  }, [hasBegun]);

  const edit = (message: string | undefined): void => {
    setBegun(message !== undefined);
    onChange(message);
  };

  if (typed !== undefined) {
    return (
      <>
        <Field label={isPullRequest ? "The title, a blank line, and the description" : "The commit's message"}>
          <textarea
            ref={field}
            name="message"
            rows={8}
            value={typed}
            onChange={(event) => onChange(event.target.value)}
          />
        </Field>
        <button type="button" className="text-button" onClick={() => edit(undefined)}>
          Delete my message, and use the usual one
        </button>
      </>
    );
  }

  return (
    <div className="card proposal">
      <header>
        <strong className="verbatim">{title}</strong>
        <Button className="button push" icon={PencilLine} variant="quiet" onClick={() => edit(`${title}\n\n${body}`)}>
          Edit message
        </Button>
      </header>
      <Scroll label="Description" className="card-body">
        {isPullRequest ? <Markdown text={body} /> : <p className="verbatim">{body}</p>}
      </Scroll>
    </div>
  );
}
