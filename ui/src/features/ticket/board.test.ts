import { expect, test } from "vitest";
import { attempt, handoff, lane } from "../../testing/samples";
import { developLook, lookInLane } from "./board";

test.each<[string[], string]>([
  [["api"], "Request changes"],
  [[], "Request changes"],
  [["web"], "Failed in another lane"],
])("a failure that names %j reads %j in the lane of api", (lanes, label) => {
  const file = handoff({ verdict: "Request changes", passed: false, lanes });
  expect(lookInLane(file, lane({ repo: "api" })).label).toBe(label);
});

test("only the lane whose turn runs is working", () => {
  const attempts = [attempt({ turn: "develop-1-api-backend-dev", state: "running" })];
  const lanes = [lane({ repo: "api", due: true }), lane({ repo: "web", due: true }), lane({ repo: "docs", cycle: 2 })];
  expect(lanes.map((it) => developLook(it, attempts).label)).toEqual(["Working", "Due", "Cycle 2"]);
});
