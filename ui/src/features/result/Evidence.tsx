import type { Evidence as Found } from "../../backend";
import { Badge } from "../../components/Badge";
import { Spans } from "../../components/Spans";
import { VERDICT } from "../../runs/badges";

/** The verdict on a run's code, and what it rests on. */
export function Evidence({ evidence: { verdict, grounds, suppressions } }: { evidence: Found }) {
  if (!verdict)
    return <p className="card card-body muted">No verdict yet. Code gets one when it has passed its checks.</p>;

  return (
    <ul className="card divided sentences">
      <li className="row verdict-meaning">
        <Badge {...VERDICT[verdict]} />
        <p>{VERDICT[verdict].meaning}</p>
      </li>
      {grounds.map((ground, index) => (
        <li key={index}>
          <Spans text={ground} />
        </li>
      ))}
      {suppressions.map((line, index) => (
        <li key={index}>
          It switches off a lint or type error: <code>{line}</code>
        </li>
      ))}
    </ul>
  );
}
