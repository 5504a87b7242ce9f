import { useMoves } from "../../app/navigation";
import type { RunDetail } from "../../backend";
import { Panel } from "../../components/Panel";
import { Size } from "../../components/Size";
import { Markdown } from "../../markdown/Markdown";
import { count } from "../../text/format";

export function WhatWasBuilt({ run: { summary, description } }: { run: RunDetail }) {
  const { showTab } = useMoves();
  const { built, about, status, was_done, own } = summary;
  const isFinished = status === "done" || was_done || summary.evidence.verdict !== null;
  const size = built && (
    <button type="button" className="text-button row" onClick={() => showTab("changes")}>
      {count(built.files, "file")} <Size {...built} />
    </button>
  );

  return (
    <Panel title={isFinished ? "What was built" : "What is built so far"} aside={size}>
      <div className="card divided built">
        <div className="card-body said">
          {built ? (
            <h3 className="verbatim">{built.subject}</h3>
          ) : (
            <p className="muted">
              {own ? "No code has changed." : "Another tool began this run, so Tripdeck has only its documents."}
            </p>
          )}
          {description && <Markdown text={description} />}
        </div>
        {about && (
          <p className="card-body verbatim asked">
            <span className="muted">You asked: </span>
            {about}
          </p>
        )}
      </div>
    </Panel>
  );
}
