import { expect, test } from "vitest";
import { artifact, review, rollback, trip } from "../../testing/samples";
import { parseFocus, passageFocus, quoteIn } from "./focus";
import { findAll } from "./passages";
import { reasonsBetween, storyOf } from "./story";

const origin = "Drafted again after rollback 1";
const [v1, v2] = [artifact("model", 1, "architect"), artifact("model", 2, "architect")];
const v3 = { ...artifact("model", 3, "architect"), origin };
const planned = trip({
  artifacts: [artifact("direction", 1, "planner"), { ...artifact("direction", 2, "planner"), origin }, v1, v2, v3],
  reviews: [
    review("constructor", 1, { "direction-v1": "approve", "model-v1": "request-revision" }),
    review("constructor", 2, { "model-v2": "approve" }),
    review("constructor", 3, { "direction-v2": "approve", "model-v3": "approve" }),
  ],
  rollbacks: [rollback(1, "approved"), rollback(2, "rejected")],
});

test("the history lines the artifacts up by stage, with rollbacks between plans", () => {
  const told = storyOf(planned).map(({ label, lanes, rollback }) =>
    [label, rollback?.number, ...lanes.flatMap(({ versions }) => versions.map((it) => it.generation.artifact.name))]
      .filter(Boolean)
      .join(" "),
  );
  expect(told).toEqual([
    "Draft direction-v1 model-v1",
    "Round 1",
    "Revision model-v2",
    "Round 2",
    "Vote 1",
    "Redraft direction-v2 model-v3",
    "Round 3",
    "Vote 2",
  ]);
});

test("the reasons for a change are the requests and rollbacks between two versions", () => {
  const why = (from: typeof v1, to: typeof v1) =>
    reasonsBetween(planned, from, to).map((it) => ("votes" in it ? `rollback ${it.number}` : `round ${it.round}`));
  expect(why(v1, v2)).toEqual(["round 1"]);
  expect(why(v2, v3)).toEqual(["rollback 1"]);
  expect(why(v3, v1)).toEqual(["round 1", "rollback 1"]);
});

test("a concern's quote leads to its passage, across elements and lines", () => {
  const quote = quoteIn("```text\nthe bill\nis split\n```\n\n> By whom?");
  const page = document.createElement("div");
  page.innerHTML = "<p>First the <b>bill</b></p><p>is split evenly.</p>";
  const focus = parseFocus(passageFocus("design-v2", quote));
  expect(focus.name).toBe("design-v2");
  expect(findAll(page, focus.quote ?? "").map(String)).toEqual(["the billis split"]);
  expect(findAll(page, "not (there")).toEqual([]);
  expect(findAll(page, "IS").map(String)).toEqual(["is"]);
});
