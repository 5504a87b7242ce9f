import { expect, test } from "vitest";
import type { RunSummary, TripSummary } from "../../backend";
import { detail, loop, report, summary, trip } from "../../testing/samples";
import { abilitiesOf } from "./abilities";

const coding = { ...(summary().trip as TripSummary), phase: "coding" };

test.each<[string, Partial<RunSummary>, string[]]>([
  ["planning", {}, ["pause", "stop", "reveal"]],
  ["coding", { trip: coding }, ["pause", "stop", "reveal"]],
  ["begun elsewhere, with no worktree", { status: "idle", worktree: null }, ["resume"]],
  ["at the plan's gate", { status: "waiting", needs: "plan" }, ["approve", "revise", "reveal"]],
  ["at a vote", { status: "waiting", needs: "vote", trip: coding }, ["vote", "reveal"]],
  ["at the rollback cap", { status: "blocked", needs: "vote", trip: coding }, ["resume", "vote", "reveal"]],
  ["waiting for a repair", { status: "waiting", needs: "resume" }, ["resume", "reveal"]],
  ["done", { status: "done" }, ["reveal"]],
  ["done, with no worktree", { status: "done", worktree: null }, []],
])("a run that is %s offers what can be done", (_, part, offered) => {
  const abilities = Object.entries(abilitiesOf(detail({ summary: summary(part) })));
  expect(abilities.filter(([, can]) => can).map(([name]) => name)).toEqual(offered);
});

const built = trip({ reports: [report("implement")] });

test.each<[string, Partial<RunSummary>, string[]]>([
  ["coding", { trip: coding }, ["rollback", "note", "comment", "change", "takeover", "update"]],
  [
    "done",
    { status: "done", needs: "merge" },
    [
      "rollback",
      "followup",
      "note",
      "change",
      "merge",
      "propose",
      "remove",
      "discard",
      "try",
      "takeover",
      "update",
      "rewind",
    ],
  ],
  [
    "edited after it was done",
    { status: "waiting", trip: { ...coding, phase: "complete" } },
    ["note", "comment", "change", "remove", "discard", "try", "takeover", "update", "rewind"],
  ],
  [
    "merged",
    { status: "done", merged: { into: "main", commit: null } },
    ["rollback", "followup", "note", "change", "remove", "discard", "try", "takeover"],
  ],
  ["removed", { status: "done", worktree: null }, ["followup", "merge", "propose", "restore", "discard"]],
])("a run of Tripdeck's own that is %s offers more than another tool's", (_, part, more) => {
  const foreign = detail({ summary: summary(part), trip: built });
  const own = Object.entries(abilitiesOf({ ...foreign, summary: summary({ ...part, own: true }) }));
  const common = Object.values(abilitiesOf(foreign));
  expect(own.filter(([, can], index) => can && !common[index]).map(([name]) => name)).toEqual(more);
});

test.each<[string, Partial<RunSummary>, boolean, string[]]>([
  ["between iterations", { status: "idle" }, false, ["iterate"]],
  ["paused", { status: "paused" }, false, ["resume", "iterate"]],
  ["at a human check", { status: "waiting", needs: "human-check" }, false, ["approve", "revise"]],
  ["at its cap", { status: "blocked", needs: "cap" }, false, ["raise"]],
  ["blocked by its verdict", { status: "blocked", needs: "direction" }, false, ["revise"]],
  ["at a plateau", { status: "blocked", needs: "direction" }, true, ["resume", "revise"]],
  ["shipped in place", { status: "done" }, false, ["followup"]],
])("a loop that is %s offers what answers that", (_, part, plateau, offered) => {
  const own = summary({ kind: "loop", trip: null, own: true, in_place: true, ...part });
  const abilities = Object.entries(abilitiesOf(detail({ summary: own, trip: null, loop: loop({ plateau }) })));
  expect(abilities.filter(([, can]) => can).map(([name]) => name)).toEqual([...offered, "reveal", "note", "discard"]);
});

test("a run that is merged takes a follow-up, even once its worktree is removed", () => {
  const merged = summary({ own: true, status: "done", worktree: null, merged: { into: "main", commit: "abc" } });
  const abilities = Object.entries(abilitiesOf(detail({ summary: merged, trip: built })));
  expect(abilities.filter(([, can]) => can).map(([name]) => name)).toEqual(["followup", "restore", "discard"]);
});
