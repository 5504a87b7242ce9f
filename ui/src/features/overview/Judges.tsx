import { useMoves } from "../../app/navigation";
import { Badge } from "../../components/Badge";
import { Freshness } from "../../runs/badges";
import type { Judge } from "../../runs/outline";
import { capitalize } from "../../text/format";

/** The latest word of each judge of the code, and whether it saw the code as it is. */
export function Judges({ judges }: { judges: Judge[] }) {
  const { setOverlay } = useMoves();
  return (
    <ul className="card divided evidence">
      {judges.map(({ title, by, verdict }) => (
        <li key={title}>
          <button
            type="button"
            className="list-item"
            disabled={!verdict}
            onClick={() => verdict && setOverlay({ kind: "document", path: verdict.path })}
          >
            <span className="truncate">
              {title}
              <small title={verdict?.evidence ?? undefined}>{capitalize(verdict?.evidence ?? by)}</small>
            </span>
            {verdict ? <Badge {...verdict.look} /> : <span className="muted">Not run</span>}
            {verdict && <Freshness current={verdict.current} />}
          </button>
        </li>
      ))}
    </ul>
  );
}
