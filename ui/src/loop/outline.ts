import type { IterationView, LoopView } from "../backend";
import { resultLook } from "../runs/badges";
import type { Outline, RunDocument } from "../runs/outline";
import { TRIPDECK } from "../runs/roles";
import { verdictLook } from "./looks";

/** The texts that an iteration can have, the most telling first. */
export const PARTS = [
  { part: "evaluation", title: "Verdict", author: "evaluator" },
  { part: "report", title: "Report", author: "lead" },
  { part: "plan", title: "Plan", author: "lead" },
  { part: "checks", title: "Checks", author: TRIPDECK },
] as const;
export type Part = (typeof PARTS)[number]["part"];

const pathOf = ({ number }: IterationView, part: Part): string => `iteration ${number}/${part}`;

function documentsOf(iteration: IterationView): RunDocument[] {
  return PARTS.flatMap(({ part, title, author }) => {
    const body = iteration[part];
    return body
      ? [{ path: pathOf(iteration, part), title: `${title} of iteration ${iteration.number}`, author, body }]
      : [];
  });
}

export function loopOutline({ steps, events, goal, iterations }: LoopView): Outline {
  const checked = iterations.findLast(({ checks }) => checks !== null);
  const judged = iterations.findLast(({ verdict }) => verdict !== null);
  return {
    steps,
    events,
    cast: ["lead", "evaluator"],
    builder: "the Lead",
    documents: [{ path: "GOAL.md", title: "Goal", author: "person", body: goal }, ...iterations.flatMap(documentsOf)],
    judges: [
      {
        title: "Checks",
        by: "Run by Tripdeck",
        verdict: checked && {
          path: pathOf(checked, "checks"),
          look: resultLook(checked.checks_passed === null ? "Skipped" : checked.checks_passed ? "Pass" : "Fail"),
          current: checked.checks_current,
        },
      },
      {
        title: "Verdict",
        by: "By the Evaluator",
        verdict: judged && { path: pathOf(judged, "evaluation"), look: verdictLook(judged), current: judged.current },
      },
    ],
  };
}
