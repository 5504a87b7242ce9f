import { expect, test } from "vitest";
import { at, attempt, detail } from "../../testing/samples";
import { gateLine } from "./gate";
import { layOut } from "./layout";
import { describeSpending, spendingOf } from "./spending";

test("an unknown cost is never shown as zero, nor a partial one as whole", () => {
  const shown = (...costs: (number | null)[]) =>
    describeSpending(
      spendingOf([
        ...costs.map((cost_usd) => attempt({ cost_usd })),
        attempt({ role: "lead", task: "checks", agent: null }),
      ]),
    );
  expect(shown(null, null)).toBe("Not reported");
  expect(shown(1.5, null)).toBe("At least $1.50");
  expect(shown(1.5, 0.25)).toBe("$1.75");
  expect(shown(0.001)).toBe("<$0.01");
  expect(shown(0)).toBe("$0.00");
});

test("a cost under a subscription is labelled an estimate", () => {
  const attempts = [attempt({ cost_usd: 1 }), attempt({ cost_usd: 2, cost_estimated: true })];
  expect(describeSpending(spendingOf(attempts))).toBe("$3.00 estimated");
});

test("the gate names those who are still at work", () => {
  const attempts = [
    attempt(),
    attempt({ role: "architect", state: "running" }),
    attempt({ role: "lead", task: "checks", agent: null, state: "running" }),
  ];
  expect(gateLine(detail({ attempts }))).toBe("Waiting for the Architect and the checks");
});

test("turns side by side overlap, and a running one reaches to now", () => {
  const { bars, busy } = layOut([attempt(), attempt({ started_at: at(5), ended_at: null, state: "running" })], 20_000);
  expect(bars.map(({ left, width }) => [left, width])).toEqual([
    [0, 0.5],
    [0.25, 0.75],
  ]);
  expect(busy).toBe(20_000);
});

test("a long wait is drawn short", () => {
  const { bars, breaks } = layOut([attempt(), attempt({ started_at: at(36_010), ended_at: at(36_020) })], 0);
  expect(breaks).toEqual([{ at: expect.closeTo(0.5), milliseconds: 36_000_000 }]);
  expect(bars[1]?.width).toBeGreaterThan(0.45);
});
