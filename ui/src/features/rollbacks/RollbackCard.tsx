import type { ArtifactView, RollbackView } from "../../backend";
import { Badge } from "../../components/Badge";
import { Markdown } from "../../markdown/Markdown";
import { RoleName } from "../../runs/RoleName";
import { withoutHead } from "../../text/gist";
import { STANCES, statusLook } from "./looks";
import { Replanned } from "./Replanned";
import { overruled, seatsOf } from "./tally";

export function RollbackCard({ rollback, artifacts }: { rollback: RollbackView; artifacts: ArtifactView[] }) {
  const { number, status, proposer, support, body } = rollback;
  return (
    <article className="card rollback">
      <header>
        <h2>Rollback {number}</h2>
        <Badge {...statusLook(status)} />
        {overruled(rollback) && <span className="muted">You overruled the agents</span>}
        <span className="tally push" aria-hidden data-advisory={rollback.user_decides}>
          {[1, 2, 3].map((seat) => (
            <span key={seat} data-filled={seat <= support} />
          ))}
        </span>
        <span>
          <strong>{support} of 3</strong>{" "}
          <span className="muted">
            agents in support
            {!rollback.user_decides
              ? ", 2 needed"
              : status === "proposed"
                ? "; your vote decides"
                : "; your vote decided"}
          </span>
        </span>
      </header>
      <div className="card-body said">
        <p className="row">
          <RoleName name={proposer} />
          <span className="muted">proposed</span>
        </p>
        <Markdown text={withoutHead(body)} />
      </div>
      <ul className="seats">
        {seatsOf(rollback).map(({ voter, stance, reasons }) => (
          <li key={voter} className="card-body said">
            <p className="row">
              <RoleName name={voter} />
              <Badge {...STANCES[stance]} />
            </p>
            {stance === "proposed" ? (
              <p className="muted">The proposal counts as a vote in support.</p>
            ) : (
              <Markdown text={withoutHead(reasons)} />
            )}
          </li>
        ))}
      </ul>
      <Replanned rollback={rollback} artifacts={artifacts} />
    </article>
  );
}
