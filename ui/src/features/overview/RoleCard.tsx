import { Hourglass } from "lucide-react";
import { useMoves } from "../../app/navigation";
import type { Attempt, Event, RunDetail } from "../../backend";
import { Badge } from "../../components/Badge";
import { useNow } from "../../components/useNow";
import { actorOf, attemptKey, elapsed } from "../../runs/attempts";
import { ATTEMPT_STATE } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";
import { toRole } from "../../runs/roles";
import { duration, moment } from "../../text/format";

/** What one role is doing, or did last. */
export function RoleCard({ role, run, events }: { role: string; run: RunDetail; events: Event[] }) {
  const own = run.attempts.filter((attempt) => actorOf(attempt) === role);
  const attempt = own.findLast(({ state }) => state === "running") ?? own.at(-1);
  if (attempt) return <AttemptCard attempt={attempt} live={run.summary.status === "running"} />;

  // A run begun by another tool has no attempts, only its log.
  const event = events.findLast(({ agent }) => toRole(agent) === role);
  return (
    <div className="card role-card">
      <RoleName name={role} />
      <span className="truncate">{event ? event.event : "No turn yet"}</span>
      <span className="role-activity muted">{event?.impact}</span>
      <small className="muted">{event && moment(event.timestamp)}</small>
    </div>
  );
}

function AttemptCard({ attempt, live }: { attempt: Attempt; live: boolean }) {
  const { showTab } = useMoves();
  const working = attempt.state === "running";
  const now = useNow(working);
  const facts = [attempt.agent, duration(elapsed(attempt, now)), attempt.number > 1 && `retry ${attempt.number - 1}`];
  return (
    <button
      type="button"
      className="card role-card"
      data-role={attempt.role}
      data-working={working}
      onClick={() => showTab("activity", attemptKey(attempt))}
    >
      <span className="row">
        <RoleName name={attempt.role} />
        <span className="push" />
        {live && attempt.state === "accepted" ? (
          <Badge label="Waiting" tone="neutral" icon={Hourglass} />
        ) : (
          <Badge {...ATTEMPT_STATE[attempt.state]} />
        )}
      </span>
      <span className="truncate">{attempt.title}</span>
      <span className="role-activity muted">{attempt.feedback[0] ?? attempt.activity}</span>
      <small className="muted truncate">{facts.filter(Boolean).join(" · ")}</small>
    </button>
  );
}
