import type { WorkflowNode, WorkflowRecord, WorkflowView } from "../backend";
import type { Judge, Outline, Verdict } from "../runs/outline";
import { roleTitle } from "../runs/roles";
import { capitalize } from "../text/format";
import { outcomeLook } from "./looks";

function verdictOf(record: WorkflowRecord | undefined): Verdict | undefined {
  const look = record && outcomeLook(record);
  return record && look && { path: record.path, look, current: record.current };
}

function judgesOf({ name, kind, roles }: WorkflowNode, records: WorkflowRecord[]): Judge[] {
  const last = (wanted: string, author?: string): Verdict | undefined =>
    verdictOf(records.findLast((it) => it.step === name && it.kind === wanted && (!author || it.author === author)));
  if (kind === "checks") return [{ title: capitalize(name), by: "Run by Tripdeck", verdict: last("checks") }];
  if (kind !== "judge") return [];
  return roles.map((role) => ({
    title: `${capitalize(name)}: ${roleTitle(role)}`,
    by: "Must approve the final code",
    verdict: last("verdict", role),
  }));
}

export function workflowOutline({ nodes, steps, events, records }: WorkflowView): Outline {
  const taken = nodes.filter((_, index) => steps[index]?.state !== "skipped");
  return {
    steps,
    events,
    cast: [...new Set(nodes.flatMap(({ roles }) => roles))],
    builder: "the builder",
    documents: records.map(({ path, kind, step, author, body }) => ({
      path,
      title: step ? `${capitalize(kind)} in ${step}` : capitalize(kind),
      author,
      body,
    })),
    judges: taken.flatMap((node) => judgesOf(node, records)),
  };
}
