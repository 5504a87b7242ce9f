import { Check } from "lucide-react";
import "../ticket/ticket.css";
import { CircleDashed, CircleSlash, X } from "lucide-react";
import type { CriterionState } from "../../backend";
import { Badge, type Look } from "../../components/Badge";
import { Panel } from "../../components/Panel";
import { Spans } from "../../components/Spans";
import { Markdown } from "../../markdown/Markdown";
import type { RunProps } from "../../runs/props";
import { roleTitle } from "../../runs/roles";
import { ProofFigure } from "../ticket/ProofFigure";

export const CRITERION_STATE: Record<CriterionState, Look> = {
  passed: { label: "Passed", tone: "good", icon: Check },
  failed: { label: "Failed", tone: "bad", icon: X },
  "not-tested": { label: "Not tested", tone: "warn", icon: CircleSlash },
  unreported: { label: "No report", tone: "neutral", icon: CircleDashed },
};

/** Each acceptance criterion or requirement, with what shows that it is met. */
export function Criteria({ id, run }: RunProps) {
  const { criteria, ticket, summary } = run;
  const passed = criteria.filter(({ state }) => state === "passed").length;
  const isStale = summary.own && passed > 0 && summary.evidence.verdict === null;
  const pass = ticket?.files.filter(({ kind }) => kind === "qa").length ?? 0;

  return (
    <Panel
      title={ticket ? "Requirements" : "Acceptance criteria"}
      aside={`${passed} of ${criteria.length} passed${isStale ? ", before the last change" : ""}`}
    >
      <ol className="card divided requirements">
        {criteria.map(({ text, state, judge, seen, proofs }, index) => (
          <li key={index}>
            <span className="ordinal">{index + 1}</span>
            <div>
              <Markdown text={text} />
              {seen && (
                <p className="muted criterion-seen">
                  {roleTitle(judge)}: <Spans text={seen} />
                </p>
              )}
            </div>
            <Badge {...CRITERION_STATE[state]} />
            {proofs.length > 0 && (
              <div className="proofs">
                {proofs.map((path) => (
                  <ProofFigure key={path} id={id} path={path} pass={pass} />
                ))}
              </div>
            )}
          </li>
        ))}
      </ol>
    </Panel>
  );
}
