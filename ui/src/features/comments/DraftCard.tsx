import { CircleDashed, Pencil, Trash2 } from "lucide-react";
import { Badge } from "../../components/Badge";
import { IconButton } from "../../components/Button";
import { placeName } from "../../runs/places";
import { RoleIcon } from "../../runs/RoleName";
import { Composer } from "./Composer";
import type { Draft, Drafts } from "./useDrafts";

interface Props {
  comment: Draft;
  drafts: Drafts;
  /** Shows what it is about, for places where that is not right beside it. */
  quoted?: boolean;
  /** Inside a form, which cannot hold the editor's own. */
  fixed?: boolean;
}

export function DraftCard({ comment, drafts, quoted, fixed }: Props) {
  const edited = drafts.edits[comment.id];
  const setEdited = (text?: string): void => drafts.edit(comment.id, text);
  const place = comment.lines ? placeName({ path: comment.on, lines: comment.lines }) : comment.on;
  const quote = quoted ? comment.quote : null;
  if (edited !== undefined && !fixed) {
    const save = (text: string): void => drafts.rewrite(comment.id, text);
    const words = { label: `Comment on ${place}`, submit: "Save comment", quote, text: edited };
    return <Composer {...words} onChange={setEdited} onSubmit={save} onCancel={() => setEdited()} />;
  }
  return (
    <div className="card comment draft" data-role="person">
      <div className="row">
        <RoleIcon name="person" />
        <Badge label="Not sent" tone="warn" icon={CircleDashed} />
        <code className="muted truncate">{place}</code>
        <span className="push" />
        {!fixed && <IconButton icon={Pencil} label="Edit the comment" onClick={() => setEdited(comment.text)} />}
        <IconButton icon={Trash2} label="Delete the comment" onClick={() => drafts.rewrite(comment.id, null)} />
      </div>
      {quote && <blockquote>{quote}</blockquote>}
      <p className="verbatim">{comment.text}</p>
    </div>
  );
}
