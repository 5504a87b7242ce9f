import { expect, test } from "vitest";
import { response, review, trip } from "../../testing/samples";
import { roundsOf } from "./rounds";

test("rounds keep the protocol's order, and an unread decision is no approval", () => {
  const rounds = roundsOf(
    trip({
      reviews: [
        review("architect", 1, { "design-v1": "request-revision", "direction-v1": "approve" }),
        review("planner", 1, { "model-v1": "approve" }),
        review("architect", 2, { "design-v2": null }),
        review("architect", 3, { "design-v3": "approve-with-observations" }),
      ],
    }),
  );
  expect(rounds[0]?.subjects).toEqual(["direction-v1", "model-v1", "design-v1"]);
  expect(rounds[0]?.reviews.map(({ reviewer }) => reviewer)).toEqual(["planner", "architect"]);
  expect(rounds.map(({ outcome }) => outcome)).toEqual(["request-revision", null, "approve"]);
});

test("what could not be placed in the matrix is kept beside it", () => {
  const [unread, stray] = [review("architect", 1, {}), response("planner", "team")];
  const [round] = roundsOf(
    trip({ reviews: [review("planner", 1, { "model-v1": "approve" }), unread], responses: [stray] }),
  );
  expect(round).toMatchObject({ loose: { reviews: [unread], responses: [stray] }, outcome: null });
});
