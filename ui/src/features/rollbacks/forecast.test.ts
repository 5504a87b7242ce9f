import { expect, test } from "vitest";
import { attempt, rollback } from "../../testing/samples";
import { forecast } from "./forecast";

test("a new round is the average of the run's plans, without the votes", () => {
  const costs = { draft: 1, "review-plan": 2, respond: 3, implement: 8, test: 2, vote: 50 };
  const attempts = Object.entries(costs).map(([task, cost_usd]) => attempt({ turn: task, task, cost_usd }));
  const rollbacks = [rollback(1, "approved"), rollback(2, "rejected"), rollback(3, "proposed")];

  expect(forecast(attempts, rollbacks)).toMatchObject({
    spent: { usd: 66, turns: 6 },
    planning: { usd: 3 },
    building: { usd: 5 },
  });
});

test("agents that report no cost give no estimate in dollars", () => {
  expect(forecast([attempt()], []).planning).toMatchObject({ usd: null, turns: 1 });
});
