import { CircleDashed, History } from "lucide-react";
import { useMoves } from "../../app/navigation";
import { Badge, type Look } from "../../components/Badge";
import type { Judge, Verdict } from "../../runs/outline";
import { shortId } from "../../text/format";

function lookOf(verdict: Verdict | undefined): Look {
  if (!verdict) return { label: "None yet", tone: "neutral", icon: CircleDashed };
  return verdict.current === false ? { label: "Saw earlier code", tone: "warn", icon: History } : verdict.look;
}

/** Which approvals and checks hold for the code as it is now. */
export function Verdicts({ judges, commit }: { judges: Judge[]; commit: string | null }) {
  const { setOverlay } = useMoves();
  return (
    <section className="verdicts" aria-label="What holds for this code">
      {commit && (
        <span className="muted">
          At <code>{shortId(commit)}</code>
        </span>
      )}
      {judges.map(({ title, verdict }) => (
        <button
          key={title}
          type="button"
          className="row"
          title={verdict?.evidence ?? undefined}
          disabled={!verdict}
          onClick={() => verdict && setOverlay({ kind: "document", path: verdict.path })}
        >
          {title} <Badge {...lookOf(verdict)} />
        </button>
      ))}
      <button type="button" className="text-button push" onClick={() => setOverlay({ kind: "keys" })}>
        Keys
      </button>
    </section>
  );
}
