import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { call, type Report, type ReportedRun } from "../../backend";
import { Badge } from "../../components/Badge";
import { Dialog } from "../../components/Dialog";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Spans } from "../../components/Spans";
import { Failure, Loading } from "../../components/states";
import { VERDICT } from "../../runs/badges";
import { roleTitle } from "../../runs/roles";
import { costCell, dollars, list, minute } from "../../text/format";
import { FiguresTable } from "./FiguresTable";

const SPANS = [
  { value: "", label: "Since I last looked" },
  { value: "7d", label: "7 days" },
  { value: "30d", label: "30 days" },
  { value: "all", label: "All time" },
];

function headlineOf({ since, is_repeat, landed, waiting, cost_usd, cost_estimated, cost_partial }: Report): string {
  const span = `${is_repeat ? "Nothing is new since you last looked. " : ""}${since ? `Since ${minute(since)}` : "So far"}`;
  const bound = `${cost_partial ? "at least " : ""}${cost_estimated ? "about " : ""}`;
  const cost = cost_usd === null ? "No agent reported a cost." : `It cost ${bound}${dollars(cost_usd)}.`;
  return `${span}: ${landed.length} landed, ${waiting.length} waiting for you. ${cost}`;
}

export function SummarySheet({ root }: { root: string }) {
  const [span, setSpan] = useState("");
  // Reading it counts as a look, so it is read once and then stands still.
  const {
    data: report,
    error,
    refetch,
  } = useQuery({
    queryKey: ["report", root, span],
    queryFn: () => call("report", { folder: root, since: span || null, is_look: true }),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });

  return (
    <Dialog shape="sheet" title="Summary" description="What has landed, what waits and why, and what it has cost.">
      <div className="toolbar">
        <Segmented label="Span of time" options={SPANS} value={span} onChange={setSpan} />
      </div>
      {error && <Failure error={error} retry={refetch} padded />}
      {!error && !report && <Loading what="the runs" />}
      {report && (
        <Scroll label="Summary" className="padded stack">
          <div>
            <strong>{headlineOf(report)}</strong>
            {report.notes.map((note) => (
              <p key={note}>
                <Spans text={note} />
              </p>
            ))}
            {report.conflicts.map(({ runs, paths }) => (
              <p key={runs.join()}>
                {list(runs)} conflict with each other in {list(paths)}.
              </p>
            ))}
          </div>
          <Runs root={root} title="Waiting for you" runs={report.waiting} />
          <Runs root={root} title="Landed" runs={report.landed} />
          <Runs root={root} title="Reverted" runs={report.reverted} />
          <Runs root={root} title="Still running" runs={report.working} />
          {report.by_kind.length > 0 && (
            <Panel title="What a landed change takes" aside="What all of the runs took, divided by those that landed">
              <FiguresTable groups={{ Kind: report.by_kind, Agent: report.by_agent }} />
            </Panel>
          )}
        </Scroll>
      )}
    </Dialog>
  );
}

function Runs({ root, title, runs }: { root: string; title: string; runs: ReportedRun[] }) {
  const { showRun } = useMoves();
  if (runs.length === 0) return null;
  return (
    <Panel title={title}>
      <ul className="card divided">
        {runs.map(({ name, about, reason, merged, evidence: { verdict }, concerns, cost_usd, cost_partial }, index) => (
          <li key={index} className="card-body">
            <div className="row">
              <button type="button" className="task-name" onClick={() => showRun({ root, name })}>
                {name}
              </button>
              <p className="truncate muted">{about}</p>
              <span className="push row reported-facts">
                {verdict && <Badge {...VERDICT[verdict]} />}
                {cost_usd !== null && costCell(cost_usd, cost_partial)}
              </span>
            </div>
            {reason && !merged && (
              <p className="task-reason verbatim">
                <Spans text={reason} />
              </p>
            )}
            {concerns.map(({ role, text }, place) => (
              <p key={place} className="task-reason verbatim">
                <span className="muted">The {roleTitle(role)}'s concern: </span>
                <Spans text={text} />
              </p>
            ))}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
