import { CircleDashed, History } from "lucide-react";
import { useMoves } from "../../app/navigation";
import { Badge, type Look } from "../../components/Badge";
import type { Judge, Verdict } from "../../runs/outline";

function lookOf(verdict: Verdict | undefined): Look {
  if (!verdict) return { label: "Not run", tone: "neutral", icon: CircleDashed };
  return verdict.current === false ? { label: "Saw earlier code", tone: "warn", icon: History } : verdict.look;
}

/** Which reviews and checks saw the code as it is now. */
export function Verdicts({ judges }: { judges: Judge[] }) {
  const { setOverlay } = useMoves();
  return (
    <section className="verdicts" aria-label="Checks and reviews">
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
          {verdict?.evidence && <span className="muted truncate">{verdict.evidence}</span>}
        </button>
      ))}
      <button type="button" className="text-button push" onClick={() => setOverlay({ kind: "keys" })}>
        Keys
      </button>
    </section>
  );
}
