import { Lock, LockOpen, Rocket } from "lucide-react";
import type { LaneSummary, TicketSummary } from "../../backend";
import { type Look, Mark } from "../../components/Badge";
import { Spans } from "../../components/Spans";

function lookOf({ stage, releasable, lanes }: TicketSummary): Look {
  if (stage === "done" || (stage === "ci" && lanes.some(({ commit }) => commit)))
    return { label: "Released", tone: "good", icon: Rocket };
  return releasable
    ? { label: "Ready to release", tone: "good", icon: LockOpen }
    : { label: "Not ready to release", tone: "neutral", icon: Lock };
}

function remarksOn({ repo, remark, ci }: LaneSummary): string[] {
  if (remark) return [`Nothing was pushed from ${repo}, as ${remark}.`];
  if (ci === "not-run") return [`No CI ran in ${repo}.`];
  if (ci === "skipped") return [`CI skipped every check in ${repo}.`];
  return [];
}

/** Whether the ticket may be released, and if not, why. */
export function Gate({ standing }: { standing: TicketSummary }) {
  const look = lookOf(standing);
  const remarks = new Set(standing.lanes.flatMap(remarksOn));
  return (
    <section className="release-gate" data-tone={look.tone} aria-label="Release gate">
      <Mark {...look} />
      <div>
        <h2>{look.label}</h2>
        {look.tone === "good" ? (
          <p className="muted verbatim">
            {[...remarks].join(" ") ||
              "Review, tests and QA passed on the current code, and each requirement has a proof."}
          </p>
        ) : (
          <ul>
            {standing.missing.map((reason) => (
              <li key={reason} className="verbatim">
                <Spans text={reason} />
              </li>
            ))}
          </ul>
        )}
      </div>
    </section>
  );
}
