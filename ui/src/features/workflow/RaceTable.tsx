import { Check, CircleDashed, CircleStop, Trophy, X } from "lucide-react";
import type { RaceEntry, RaceView, Verdict } from "../../backend";
import { Badge, type Look } from "../../components/Badge";
import { Size } from "../../components/Size";
import { Spans } from "../../components/Spans";
import { VERDICT } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";
import { roleTitle } from "../../runs/roles";
import { count } from "../../text/format";

function evidenceLook({ standing, withdrawn, turn }: RaceEntry): Look {
  if (withdrawn) return { label: "Did not finish", tone: "bad", icon: CircleStop };
  if (!standing) return { label: turn ? "Handed in" : "Building", tone: "neutral", icon: CircleDashed };
  if (standing.failures.length > 0) return { label: "Fails the checks", tone: "bad", icon: X };
  return VERDICT[(standing.verdict ?? "unchecked") as Verdict];
}

function CrossResult({ entry, author }: { entry: RaceEntry; author: string }) {
  const tested = entry.standing?.tested_by.find(({ role }) => role === author);
  if (!tested) return <span className="muted">{entry.role === author ? "Its own" : "Not run"}</span>;
  if (tested.failure === null) return <Badge label="Passes" tone="good" icon={Check} />;
  return (
    <>
      <Badge label="Fails" tone="bad" icon={X} />
      <small className="verbatim muted">
        <Spans text={tested.failure} />
      </small>
    </>
  );
}

/** The entries side by side: each one's evidence and size, and how it fares under the others' tests. */
export function RaceTable({ race: { entries, winner } }: { race: RaceView }) {
  const authors = entries.filter(({ role }) =>
    entries.some(({ standing }) => standing?.tested_by.some((tested) => tested.role === role)),
  );
  return (
    <table className="card race" aria-label="Entries">
      <thead>
        <tr>
          <td />
          {entries.map(({ role }) => (
            <th key={role} scope="col">
              <RoleName name={role} />
              {role === winner && <Badge label="Winner" tone="good" icon={Trophy} />}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        <tr>
          <th scope="row">Evidence</th>
          {entries.map((entry) => (
            <td key={entry.role}>
              <Badge {...evidenceLook(entry)} />
              <small className="verbatim muted">
                <Spans text={entry.standing?.failures[0] ?? ""} />
              </small>
            </td>
          ))}
        </tr>
        <tr>
          <th scope="row">Size</th>
          {entries.map(({ role, standing }) => (
            <td key={role}>
              {standing && count(standing.files, "file")} {standing && <Size {...standing} />}
            </td>
          ))}
        </tr>
        {authors.map(({ role: author }) => (
          <tr key={author}>
            <th scope="row">Tests of {roleTitle(author)}</th>
            {entries.map((entry) => (
              <td key={entry.role}>
                <CrossResult entry={entry} author={author} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
