import type { RequestKind, Tab } from "../../app/navigation";
import type { Needs, RunSummary } from "../../backend";

/** A question to the person, and the words of its answers. */
export interface Decision {
  headline: string;
  /** Without one, the run's own reason is shown. */
  detail?: string;
  /** Where to look before deciding. */
  read?: { tab: Tab; label: string };
  approve?: string;
  revise?: { request: RequestKind; label: string };
}

const REDIRECT = { request: "redirect", label: "Redirect" } as const;

const DECISIONS: Partial<Record<Needs, Decision>> = {
  plan: {
    headline: "The plan waits for your approval",
    detail: "No code is written until you approve.",
    read: { tab: "artifacts", label: "Read the plan" },
    approve: "Approve plan",
    revise: { request: "revise", label: "Ask for revision" },
  },
  vote: {
    headline: "A rollback waits for your vote",
    detail: "The agents have voted. Your vote decides.",
    read: { tab: "rollbacks", label: "Read and vote" },
  },
  "human-check": {
    headline: "A check waits for you",
    detail: "The Evaluator cannot make it. Take its steps, then confirm.",
    read: { tab: "loop", label: "Read the steps" },
    approve: "Confirm check",
    revise: REDIRECT,
  },
  answers: {
    headline: "The team has questions",
    approve: "Let them decide",
    revise: { request: "answer", label: "Answer" },
  },
  base: { headline: "A check fails on the base too", approve: "Have it fixed" },
  evidence: {
    headline: "Its evidence is in dispute",
    detail: "The work is finished. Accept it if the change is meant.",
    read: { tab: "evidence", label: "See what changed" },
    approve: "Accept",
    revise: { request: "dispute", label: "Send back" },
  },
  access: {
    headline: "It needs access",
    approve: "Grant for this run",
    revise: { request: "deny", label: "Refuse" },
  },
  update: { headline: "Its merge is held" },

  direction: { headline: "It needs your direction", revise: REDIRECT },
  cap: { headline: "It has used all its iterations", detail: "See whether it makes progress before you give it more." },
  release: {
    headline: "The release waits for you",
    detail: "Nothing is committed or pushed until you release.",
    read: { tab: "ticket", label: "See the proofs" },
    approve: "Release",
    revise: { request: "send-back", label: "Send back" },
  },
  policy: {
    headline: "This needs your approval",
    read: { tab: "changes", label: "See the change" },
    approve: "Allow",
    revise: { request: "refuse", label: "Refuse" },
  },
};

export function decisionOf({ needs, kind, status, taken_over }: RunSummary): Decision | undefined {
  const decision = needs && !taken_over ? DECISIONS[needs] : undefined;
  if (!decision) return undefined;
  if (needs === "plan" && kind === "ticket") return { ...decision, read: { tab: "ticket", label: "Read the plan" } };
  // A trip at its rollback cap takes a vote too, and its reason says why.
  if (needs === "vote" && status === "blocked") return { ...decision, detail: undefined };
  return decision;
}
