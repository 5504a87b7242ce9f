import "../comments/comments.css";
import type { ReactNode } from "react";
import { useMoves } from "../../app/navigation";
import type { Remark, RunId } from "../../backend";
import { Markdown } from "../../markdown/Markdown";
import { Freshness } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";
import { toRole } from "../../runs/roles";
import { reviewTitle } from "../../trip/documents";
import { PluginFindingCard } from "../findings/PluginFindingCard";
import { WaiverButton } from "../findings/Waivers";
import { RemarkCard } from "../remarks/RemarkCard";
import { NeverAgainButton } from "../rules/NeverAgainButton";
import type { Finding } from "./findings";

/** A colleague's comment on a pull request can become a rule too. */
function neverAgain({ is_ci, path, lines, text }: Remark): ReactNode {
  return !is_ci && path && <NeverAgainButton comment={{ on: path, lines, quote: null, text }} />;
}

export function FindingCard({ id, finding }: { id: RunId; finding: Finding }) {
  const { setOverlay } = useMoves();
  if ("byPlugin" in finding) {
    const found = finding.byPlugin;
    return (
      <PluginFindingCard finding={found.finding} waiver={found.waiver}>
        <WaiverButton id={id} found={found} />
      </PluginFindingCard>
    );
  }
  if ("remark" in finding) return <RemarkCard remark={finding.remark} action={neverAgain(finding.remark)} />;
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
