import { expect, test } from "vitest";
import { iteration } from "../testing/samples";
import { loopOutline } from "./outline";

test("the checks are stale by their own code, whatever the verdict saw", () => {
  const judged = { ...iteration({}), checks: "Pass", checks_current: false, verdict: "SHIP", current: true };
  const { judges } = loopOutline({
    steps: [],
    events: [],
    goal: "",
    iterations: [judged],
    criteria: [],
    plateau: false,
    human_check: null,
  });
  expect(judges.map(({ verdict }) => verdict?.current)).toEqual([false, true]);
});
