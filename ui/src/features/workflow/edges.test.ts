import { expect, test } from "vitest";
import { edgesOf } from "./edges";

const lanes = (steps: string) =>
  edgesOf(steps.split(" ").map((step) => ({ name: step.split(">")[0], on_fail: step.split(">")[1] ?? null })))
    .map(({ from, to, lane }) => `${from}>${to}@${lane}`)
    .sort();

test("loops that follow each other stay close, and one that spans another goes around it", () => {
  expect(lanes("tests red>tests build checks>build review>build")).toEqual(["1>0@0", "3>2@0", "4>2@0"]);
  expect(lanes("plan build checks>build review>plan")).toEqual(["2>1@0", "3>0@1"]);
});
