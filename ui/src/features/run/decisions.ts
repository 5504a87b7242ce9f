import type { RequestKind, Tab } from "../../app/navigation";
import type { Needs, RunSummary } from "../../backend";

/** A question to the user, and the words of its answers. */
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
    detail: "It would return to planning and keep the code. Your vote decides.",
    read: { tab: "rollbacks", label: "Read and vote" },
  },
  "human-check": {
    headline: "A check waits for you",
    detail: "The Evaluator cannot do it. Follow its steps, then confirm.",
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
    headline: "It changed its own tests or rules",
    detail: "The work is finished. Accept it if that is intended.",
    read: { tab: "result", label: "See what changed" },
    approve: "Accept",
    revise: { request: "dispute", label: "Send back" },
  },
  access: {
    headline: "It needs access",
    approve: "Grant for this run",
    revise: { request: "deny", label: "Refuse" },
  },
  update: { headline: "It fails the checks when it is merged" },

  direction: { headline: "It needs your direction", revise: REDIRECT },
  cap: { headline: "It has used all its iterations" },
  release: {
    headline: "The release waits for you",
    detail: "Nothing is committed or pushed until you release.",
    read: { tab: "ticket", label: "See the proofs" },
    approve: "Release",
    revise: { request: "send-back", label: "Send back" },
  },
  approval: {
    headline: "It waits for your approval",
    read: { tab: "workflow", label: "Read the steps" },
    approve: "Approve",
    revise: { request: "redirect", label: "Send back" },
  },
  policy: {
    headline: "This needs your approval",
    read: { tab: "changes", label: "See the change" },
    approve: "Allow",
    revise: { request: "refuse", label: "Refuse" },
  },
};

export function decisionOf({ kind, needs, status, taken_over }: RunSummary): Decision | undefined {
  const decision = needs && !taken_over ? DECISIONS[needs] : undefined;
  if (!decision) return undefined;

  // A trip at its rollback cap takes a vote too, and its reason says why.
  if (needs === "vote" && status === "blocked") return { ...decision, detail: undefined };
  if (needs === "human-check" && kind === "workflow") {
    return { ...decision, detail: undefined, read: { tab: "workflow", label: "Read the steps" } };
  }
  return decision;
}
