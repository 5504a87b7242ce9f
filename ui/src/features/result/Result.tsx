import "./result.css";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import { Spans } from "../../components/Spans";
import { outlineOf } from "../../runs/outline";
import type { RunProps } from "../../runs/props";
import { ThreadList } from "../comments/ThreadList";
import { Waivers } from "../findings/Waivers";
import { Judges } from "../overview/Judges";
import { Timeline } from "../overview/Timeline";
import { Concerns } from "./Concerns";
import { Criteria } from "./Criteria";
import { Disputes } from "./Disputes";
import { Evidence } from "./Evidence";
import { isAboutTesting, untestedIn } from "./untested";
import { WhatWasBuilt } from "./WhatWasBuilt";

/** What came of a run, and why it can be trusted. What needs the user comes first. */
export function Result({ id, run }: RunProps) {
  const { summary, attempts, threads } = run;
  const { cast, judges } = outlineOf(run);
  const hasDisputes = summary.evidence.disputes.length > 0;
  const isDisputeOpen = summary.needs === "evidence";
  const gaps = untestedIn(run);

  return (
    <Scroll label="Result" className="padded stack result">
      {hasDisputes && isDisputeOpen && <Disputes id={id} run={run} />}
      <WhatWasBuilt run={run} />
      {run.waivers.length > 0 && <Waivers id={id} run={run} />}
      {threads.length > 0 && <ThreadList id={id} run={run} />}
      {run.criteria.length > 0 && <Criteria id={id} run={run} />}
      {summary.own && (
        <div className="result-columns">
          <Panel title="Evidence">
            <Evidence evidence={summary.evidence} />
          </Panel>
          <Panel title="Checks and reviews">
            <Judges judges={judges} />
          </Panel>
        </div>
      )}
      {hasDisputes && !isDisputeOpen && <Disputes id={id} run={run} />}
      {summary.concerns.some((concern) => !isAboutTesting(concern)) && <Concerns id={id} run={run} />}
      {summary.evidence.verdict && (
        <Panel title="Not tested">
          <ul className="card divided sentences">
            {gaps.map((gap) => (
              <li key={gap}>
                <Spans text={gap} />
              </li>
            ))}
            {gaps.length === 0 && <li className="muted">No check and no report names anything.</li>}
          </ul>
        </Panel>
      )}
      {attempts.length > 0 && (
        <Panel title="Timeline" aside="Choose a turn to read its transcript">
          <Timeline cast={cast} attempts={attempts} />
        </Panel>
      )}
    </Scroll>
  );
}
