import type { IterationView, LoopView } from "../../backend";
import { count } from "../../text/format";

/** What an iteration's verdict says of a criterion, against the last verdict that named it. */
export type Cell = "passed" | "fixed" | "failed" | "broken" | "unnamed";

export function cellsOf(criterion: string, iterations: IterationView[]): Cell[] {
  let before: boolean | undefined;
  return iterations.map(({ criteria }) => {
    const passed = criteria.find(({ name }) => name === criterion)?.passed;
    if (passed === undefined) return "unnamed";
    const changed = before === !passed;
    before = passed;
    if (passed) return changed ? "fixed" : "passed";
    return changed ? "broken" : "failed";
  });
}

export const passing = ({ criteria }: IterationView): number => criteria.filter(({ passed }) => passed).length;

/** Whether the loop gets anywhere, from its last two verdicts that name criteria. */
export function trendOf({
  iterations,
  plateau,
}: LoopView): { label: string; trend: "met" | "up" | "flat" | "down" | "first" } | null {
  const [last, before] = iterations.filter(({ criteria }) => criteria.length > 0).reverse();
  if (!last) return null;
  const failing = (it: IterationView): number => it.criteria.length - passing(it);
  if (failing(last) === 0) return { label: "All pass", trend: "met" };
  if (plateau) return { label: `Plateau: ${count(failing(last), "failure")} again`, trend: "flat" };
  const gained = before ? failing(before) - failing(last) : 0;
  if (gained > 0) return { label: `Progress: ${gained} fewer failing`, trend: "up" };
  if (gained < 0) return { label: `Setback: ${-gained} more failing`, trend: "down" };
  return { label: `${failing(last)} failing`, trend: "first" };
}
