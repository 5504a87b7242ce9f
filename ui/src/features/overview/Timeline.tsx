import { useMoves } from "../../app/navigation";
import type { Attempt } from "../../backend";
import { useNow } from "../../components/useNow";
import { actorOf, attemptKey, elapsed } from "../../runs/attempts";
import { ATTEMPT_STATE } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";
import { duration, moment } from "../../text/format";
import { layOut } from "./layout";

const percent = (fraction: number): string => `${fraction * 100}%`;

/** A bar has room for one short word. */
const brief = (task: string): string => (["implement", "lead"].includes(task) ? "build" : task.replace(/-.*/, ""));

export function Timeline({ cast, attempts }: { cast: readonly string[]; attempts: Attempt[] }) {
  const { showTab } = useMoves();
  const now = useNow(attempts.some(({ state }) => state === "running"));
  const { bars, breaks, busy } = layOut(attempts, now);
  const lanes = [...new Set([...cast, ...attempts.map(actorOf)])];
  const waited = breaks.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  return (
    <div className="card card-body timeline">
      {lanes.map((role) => (
        <div key={role} className="lane" data-role={role}>
          <RoleName name={role} />
          <div className="track">
            {breaks.map(({ at, milliseconds }) => (
              <span
                key={at}
                className="break"
                style={{ left: percent(at) }}
                title={`Waited ${duration(milliseconds)}`}
              />
            ))}
            {bars
              .filter(({ attempt }) => actorOf(attempt) === role)
              .map(({ attempt, left, width }) => {
                const label = `${attempt.title}: ${ATTEMPT_STATE[attempt.state].label}, ${duration(elapsed(attempt, now))}`;
                return (
                  <button
                    key={attemptKey(attempt)}
                    type="button"
                    className="bar"
                    data-state={attempt.state}
                    style={{ left: percent(left), width: `calc(${percent(width)} - 2px)` }}
                    aria-label={`${brief(attempt.task)}, ${label}`}
                    title={label}
                    onClick={() => showTab("activity", attemptKey(attempt))}
                  >
                    <span>{brief(attempt.task)}</span>
                  </button>
                );
              })}
          </div>
        </div>
      ))}
      <p className="axis muted">
        <span>{bars[0] && moment(bars[0].attempt.started_at)}</span>
        <span>
          {duration(busy)} of work{waited > 0 && `, ${duration(waited)} of waiting (dashed)`}
        </span>
      </p>
    </div>
  );
}
