import { useMoves } from "../../app/navigation";
import type { RollbackView } from "../../backend";
import { Badge, Mark } from "../../components/Badge";
import { RoleName } from "../../runs/RoleName";
import { gist } from "../../text/gist";
import { STANCES, statusLook } from "../rollbacks/looks";
import { seatsOf } from "../rollbacks/tally";

/** A rollback in brief: its reason, and who voted how. */
export function TurningPoint({ rollback }: { rollback: RollbackView }) {
  const { showTab } = useMoves();
  const look = statusLook(rollback.status);
  return (
    <div className="card turning-point" data-tone={look.tone}>
      <div className="row">
        <strong>Rollback {rollback.number}</strong>
        <Badge {...look} />
        <span className="muted">{rollback.support} of 3 in support</span>
        <button type="button" className="text-button push" onClick={() => showTab("rollbacks")}>
          Read the votes
        </button>
      </div>
      <p className="remark-text">{gist(rollback.body)}</p>
      <ul className="row ballots">
        {seatsOf(rollback).map(({ voter, stance }) => (
          <li key={voter} className="row">
            <RoleName name={voter} />
            <span className="muted">{STANCES[stance].label.toLowerCase()}</span>
            <Mark {...STANCES[stance]} />
          </li>
        ))}
      </ul>
    </div>
  );
}
