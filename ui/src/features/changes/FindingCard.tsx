import "../comments/comments.css";
import { useMoves } from "../../app/navigation";
import { Markdown } from "../../markdown/Markdown";
import { Freshness } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";
import { toRole } from "../../runs/roles";
import { reviewTitle } from "../../trip/documents";
import { PluginFindingCard } from "../findings/PluginFindingCard";
import { RemarkCard } from "../remarks/RemarkCard";
import type { Finding } from "./findings";

export function FindingCard({ finding }: { finding: Finding }) {
  const { setOverlay } = useMoves();
  if ("byPlugin" in finding) return <PluginFindingCard finding={finding.byPlugin} />;
  if ("remark" in finding) return <RemarkCard remark={finding.remark} />;
  const { review, concern, proposal } = finding;
  return (
    <div className="card comment finding" data-role={toRole(review.reviewer)}>
      <div className="row">
        <RoleName name={review.reviewer} />
        {review.current === false && <Freshness current={false} />}
        <button
          type="button"
          className="text-button push"
          onClick={() => setOverlay({ kind: "document", path: review.path })}
        >
          {reviewTitle(review)}
        </button>
      </div>
      <Markdown text={concern} />
      {proposal && <Markdown text={`**Proposal**: ${proposal}`} />}
    </div>
  );
}
