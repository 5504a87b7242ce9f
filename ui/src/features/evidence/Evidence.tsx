import "./evidence.css";
import { useMoves } from "../../app/navigation";
import type { OpenConcern } from "../../backend";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import { Spans } from "../../components/Spans";
import { VERDICT } from "../../runs/badges";
import type { RunProps } from "../../runs/props";
import { capitalize } from "../../text/format";
import { DisputeCard } from "./DisputeCard";

function Concerns({ concerns }: { concerns: OpenConcern[] }) {
  const { setOverlay } = useMoves();
  return (
    <ul className="card divided sentences">
      {concerns.map(({ role, text, proposal, path }, index) => (
        <li key={index} className="row">
          <p>
            <Spans text={text} />
            {proposal && (
              <small className="muted">
                Proposal: <Spans text={proposal} />
              </small>
            )}
          </p>
          <Button title="Read the whole report" onClick={() => setOverlay({ kind: "document", path })}>
            {role === "qa" ? "QA" : capitalize(role)}
          </Button>
        </li>
      ))}
    </ul>
  );
}

/** The verdict on a run's code, what it rests on, and what was raised without blocking it. */
export function Evidence({ run }: RunProps) {
  const { evidence, concerns } = run.summary;
  const { verdict, grounds, disputes, reasons, suppressions } = evidence;
  return (
    <Scroll label="Evidence" className="padded stack">
      {verdict && (
        <Panel title="Verdict">
          <ul className="card divided sentences">
            <li className="row">
              <Badge {...VERDICT[verdict]} />
              <p>{VERDICT[verdict].meaning}</p>
            </li>
            {grounds.map((ground, index) => (
              <li key={index}>
                <Spans text={ground} />
              </li>
            ))}
          </ul>
        </Panel>
      )}
      {disputes.length > 0 && (
        <Panel title="In dispute" aside="An approval is for these changes only">
          <div className="stack">
            {disputes.map((dispute, index) => (
              <DisputeCard key={index} dispute={dispute} />
            ))}
            <p className="card card-body verbatim">
              {reasons.length > 0 ? reasons.join("\n\n") : <span className="muted">The builder gave no reason.</span>}
            </p>
          </div>
        </Panel>
      )}
      {suppressions.length > 0 && (
        <Panel title="New suppressions of lint and type errors">
          <ul className="card divided sentences">
            {suppressions.map((line, index) => (
              <li key={index}>
                <code>{line}</code>
              </li>
            ))}
          </ul>
        </Panel>
      )}
      {concerns.length > 0 && (
        <Panel title="Concerns that did not block">
          <Concerns concerns={concerns} />
        </Panel>
      )}
    </Scroll>
  );
}
