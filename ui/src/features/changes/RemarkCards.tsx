import { Hourglass } from "lucide-react";
import { Badge } from "../../components/Badge";
import { RoleName } from "../../runs/RoleName";
import { DraftCard } from "../comments/DraftCard";
import { ThreadCard } from "../comments/ThreadCard";
import { NeverAgainButton } from "../rules/NeverAgainButton";
import { FindingCard } from "./FindingCard";
import type { Review } from "./review";
import type { LineRemark } from "./useRemarks";

/** What was said about one line, or about a whole file. */
export function RemarkCards({ remarks, review: { id, drafts, writable } }: { remarks: LineRemark[]; review: Review }) {
  if (remarks.length === 0) return null;

  const card = (remark: LineRemark) => {
    const { key } = remark;
    if ("finding" in remark) return <FindingCard key={key} id={id} finding={remark.finding} />;
    if ("draft" in remark)
      return (
        <DraftCard key={key} comment={remark.draft} drafts={drafts}>
          <NeverAgainButton comment={remark.draft} />
        </DraftCard>
      );
    if ("thread" in remark)
      return (
        <ThreadCard
          key={key}
          id={id}
          thread={remark.thread}
          drafts={drafts}
          writable={writable}
          isChanged={remark.isChanged}
        />
      );
    return (
      <div key={key} className="card comment" data-role="person">
        <div className="row">
          <RoleName name="person" />
          <Badge label="Sent" tone="neutral" icon={Hourglass} />
          <span className="push" />
          <NeverAgainButton comment={remark.sent} />
        </div>
        <p className="verbatim">{remark.sent.text}</p>
      </div>
    );
  };
  return <div className="line-remarks">{remarks.map(card)}</div>;
}
