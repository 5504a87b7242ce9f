import { CircleDashed, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../../components/Badge";
import { IconButton } from "../../components/Button";
import { RoleIcon } from "../../runs/RoleName";
import { Composer } from "./Composer";
import { placeOfComment } from "./place";
import type { Draft, Drafts } from "./useDrafts";

interface Props {
  comment: Draft;
  drafts: Drafts;
  /** Shows what it is about, for places where that is not right beside it. */
  quoted?: boolean;
  /** Inside a form, which cannot hold the editor's own. */
  fixed?: boolean;
  /** Further buttons. */
  children?: ReactNode;
}

export function DraftCard({ comment, drafts, quoted, fixed, children }: Props) {
  const place = placeOfComment(comment);
  const quote = quoted ? comment.quote : null;
  if (drafts.isOpen(comment.id) && !fixed) return <Composer draft={comment} drafts={drafts} quote={quote} />;

  return (
    <div className="card comment draft" data-role="person">
      <div className="row">
        <RoleIcon name="person" />
        <Badge label="Not sent" tone="warn" icon={CircleDashed} />
        <code className="muted truncate">{place}</code>
        <span className="push" />
        {children}
        {!fixed && <IconButton icon={Pencil} label="Edit the comment" onClick={() => drafts.open(comment.id)} />}
        <IconButton icon={Trash2} label="Delete the comment" onClick={() => drafts.remove(comment.id)} />
      </div>
      {quote && <blockquote>{quote}</blockquote>}
      <p className="verbatim">{comment.text}</p>
    </div>
  );
}
