import { expect, test } from "vitest";
import { iteration, loop } from "../../testing/samples";
import { cellsOf, trendOf } from "./progress";

test("a cell tells a change from the last verdict that named its criterion", () => {
  const iterations = [{ a: false }, {}, { a: true }, { a: true }, { a: false }, { a: false }].map(iteration);
  expect(cellsOf("a", iterations)).toEqual(["failed", "unnamed", "fixed", "passed", "broken", "failed"]);
});

test.each<[string | undefined, Record<string, boolean>[], boolean]>([
  [undefined, [{}], false],
  ["2 failing", [{ a: false, b: false }], false],
  ["Progress: 1 fewer failing", [{ a: false, b: false }, { a: true, b: false }, {}], false],
  ["Setback: 1 more failing", [{ a: true }, { a: false }], false],
  ["Plateau: 1 failure again", [{ a: false }, { a: false }], true],
  ["All pass", [{ a: false }, { a: true }], false],
])("the trend reads %j", (label, results, plateau) => {
  expect(trendOf(loop({ iterations: results.map(iteration), plateau }))?.label).toBe(label);
});
