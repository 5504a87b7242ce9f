import { FileClock } from "lucide-react";
import type { WorkflowNode, WorkflowRecord, WorkflowView } from "../../backend";
import { Badge } from "../../components/Badge";
import { Scroll } from "../../components/Scroll";
import { Empty } from "../../components/states";
import { Markdown } from "../../markdown/Markdown";
import { Freshness } from "../../runs/badges";
import type { RunProps } from "../../runs/props";
import { RoleName } from "../../runs/RoleName";
import { capitalize } from "../../text/format";
import { outcomeLook, textOf } from "../../workflow/looks";
import { Screenshots } from "../hands-on/Screenshots";
import { EntryDiffs } from "./EntryDiffs";
import { describeNode } from "./Graph";
import { RaceTable } from "./RaceTable";

function RecordCard({ record }: { record: WorkflowRecord }) {
  const look = outcomeLook(record);
  return (
    <article className="card step-record">
      <header>
        <RoleName name={record.author} />
        <span className="muted push">
          {capitalize(record.kind)}
          {record.round > 1 && `, round ${record.round}`}
        </span>
        {look && <Badge {...look} />}
        <Freshness current={record.current} />
      </header>
      <div className="card-body">
        <Markdown text={textOf(record)} />
      </div>
    </article>
  );
}

/** All that was written in one step, newest first. */
export function StepPage({ id, run, workflow, node }: RunProps & { workflow: WorkflowView; node: WorkflowNode }) {
  const race = workflow.races.find(({ step }) => step === node.name);
  // The table says what the trial does, and the winner's report is its entry's.
  const records = workflow.records.filter(
    ({ step, kind }) => step === node.name && !["trial", "adoption"].includes(kind),
  );
  const isPictured = (turn: string): boolean => run.attempts.some((it) => it.turn === turn && it.task === node.name);
  return (
    <article className="fill">
      <header className="toolbar">
        <h2>{node.name}</h2>
        <span className="muted truncate">
          {describeNode(node)}
          {node.paths.length > 0 && `, if the run changes ${node.paths.join(", ")}`}
        </span>
      </header>
      <Scroll label={`The step ${node.name}`} className="padded stack">
        {race && <RaceTable race={race} />}
        {race && <EntryDiffs id={id} race={race} />}
        {records.toReversed().map((record) => (
          <RecordCard key={record.path} record={record} />
        ))}
        <Screenshots id={id} all={run.screenshots} of={isPictured} />
        {records.length === 0 && !race && (
          <Empty icon={FileClock} title="Nothing is written in this step yet">
            {node.kind === "ask" ? "Your answer appears here." : "Each result appears here as soon as it is in."}
          </Empty>
        )}
      </Scroll>
    </article>
  );
}
