import type { Needs } from "../backend";

/** What a run needs of the person: in a word or two for a list, and as the end of a sentence for a notification. */
export const NEEDS: Record<Needs, { brief: string; call: string }> = {
  plan: { brief: "approve plan", call: "has a plan for you to approve" },
  vote: { brief: "vote", call: "waits for your vote on a rollback" },
  "human-check": { brief: "human check", call: "has something for you to check" },
  direction: { brief: "needs direction", call: "needs you to say how to go on" },
  cap: { brief: "cap reached", call: "has used all its iterations" },
  release: { brief: "release", call: "is ready to release" },
  policy: { brief: "policy question", call: "has a policy question for you" },
  claim: { brief: "claimed", call: "waits for somebody else's claim" },
  answers: { brief: "questions", call: "has questions for you" },
  base: { brief: "base fails", call: "has a check that fails on its base too" },
  evidence: { brief: "disputed", call: "has a change to its tests or rules for you to accept" },
  access: { brief: "needs access", call: "needs something that its sandbox has refused" },
  update: { brief: "fails when merged", call: "fails the checks when it is merged" },
  comments: { brief: "comments", call: "has comments on its pull request" },
  resume: { brief: "resume", call: "cannot go on without you" },
  merge: { brief: "ready to merge", call: "is ready to merge" },
};
