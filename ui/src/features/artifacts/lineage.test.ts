import { expect, test } from "vitest";
import { artifact, response, review, trip } from "../../testing/samples";
import { lineageOf } from "./lineage";

const MODEL = { kind: "model", owner: "architect" } as const;

test("a version leads through its reviews and responses to a moderated one", () => {
  const escalation = response("architect", "planner", { about: "model-v1", answer: "escalate" });
  const [first, second] = lineageOf(
    trip({
      artifacts: [
        artifact("model", 1, "architect"),
        artifact("model", 2, "constructor"),
        artifact("design", 1, "constructor"),
      ],
      reviews: [review("planner", 1, { "model-v1": "request-revision", "design-v1": "request-revision" })],
      responses: [response("constructor", "planner", { about: "design-v1" }), escalation],
    }),
    MODEL,
  );
  expect(first).toMatchObject({ moderated: false, rounds: [{ round: 1, responses: [escalation] }] });
  expect(second).toMatchObject({ moderated: true, rounds: [] });
});

test("one response to all reviewers appears once", () => {
  const [first] = lineageOf(
    trip({
      artifacts: [artifact("model", 1, "architect")],
      reviews: ["planner", "constructor"].map((role) => review(role, 1, { "model-v1": "request-revision" })),
      responses: [response("planner", "team"), response("architect", "reviewers")],
    }),
    MODEL,
  );
  expect(first?.rounds[0]?.responses.map(({ author }) => author)).toEqual(["architect"]);
});
