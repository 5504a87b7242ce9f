import { expect, test } from "vitest";
import type { RollbackView } from "../../backend";
import { overruled, seatsOf } from "./tally";

function rollback(support: number, votes: Record<string, boolean>): RollbackView {
  const cast = Object.entries(votes).map(([voter, yes]) => ({ path: voter, voter, support: yes, body: "" }));
  return { path: "", number: 1, proposer: "architect", status: "proposed", body: "", votes: cast, support };
}

test("every agent has a seat, and the person one after voting", () => {
  expect(seatsOf(rollback(1, { planner: false, person: true })).map(({ voter, stance }) => [voter, stance])).toEqual([
    ["planner", "opposes"],
    ["architect", "proposed"],
    ["constructor", "absent"],
    ["person", "supports"],
  ]);
});

test("the person overrules by voting against the majority", () => {
  expect(overruled(rollback(1, { person: true }))).toBe(true);
  expect(overruled(rollback(2, { person: false }))).toBe(true);
  expect(overruled(rollback(2, { person: true }))).toBe(false);
  expect(overruled(rollback(2, {}))).toBe(false);
});
