import { useMoves } from "../../app/navigation";
import { Mark } from "../../components/Badge";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import { Size } from "../../components/Size";
import { Spans } from "../../components/Spans";
import type { TripProps } from "../../runs/props";
import { useChanges } from "../changes/useChanges";
import { CRITERION_STATE } from "../result/Criteria";
import { describeEffort, forecast } from "./forecast";

/** What an open rollback puts at stake: the money, the code and the criteria. */
export function Stakes({ id, run, trip }: TripProps) {
  const { showTab } = useMoves();
  const { spent, planning, building } = forecast(run.attempts, trip.rollbacks);
  const files = useChanges(id, { kind: "all" }).changes?.files ?? [];

  return (
    <Panel title="What is at stake" aside="The estimate is this run's own average for one plan">
      <div className="card stakes">
        <section aria-label="Cost">
          <h3>Spent so far</h3>
          <strong>{describeEffort(spent)}</strong>
          <h3>A new round is likely to take</h3>
          <p>Planning again: {describeEffort(planning)}</p>
          <p>Building again: {describeEffort(building)}, or more</p>
        </section>
        <section aria-label="Code">
          <h3>Code that stays, and may be reworked</h3>
          {files.length === 0 && <p className="muted">No code has changed yet.</p>}
          <Scroll label="Files at stake">
            {files.slice(0, MOST_FILES).map((file) => (
              <button
                key={file.path}
                type="button"
                className="list-item tree-row"
                onClick={() => showTab("changes", file.path)}
              >
                <span className="truncate">{file.path}</span>
                <Size {...file} />
              </button>
            ))}
            {files.length > MOST_FILES && <p className="muted">And {files.length - MOST_FILES} more.</p>}
          </Scroll>
        </section>
        <section aria-label="Criteria">
          <h3>Acceptance criteria that are written again</h3>
          {run.criteria.length === 0 && <p className="muted">The direction lists none.</p>}
          <Scroll label="Criteria at stake">
            <ul>
              {run.criteria.map(({ text, state }, index) => (
                <li key={index} className="row">
                  <Mark {...CRITERION_STATE[state]} />
                  <span>
                    <Spans text={text} />
                  </span>
                </li>
              ))}
            </ul>
          </Scroll>
        </section>
      </div>
    </Panel>
  );
}

const MOST_FILES = 50;
