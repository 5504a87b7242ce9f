import { ArrowUpRight, Check, CircleHelp, Minus, PencilLine, Undo2 } from "lucide-react";
import type { Answer, Decision } from "../backend";
import type { Look } from "../components/Badge";

const DECISION: Record<Decision, Look> = {
  approve: { label: "Approved", tone: "good", icon: Check },
  "approve-with-observations": { label: "Approved with observations", tone: "good", icon: Check },
  "approve-with-minor-suggestions": { label: "Approved with suggestions", tone: "good", icon: Check },
  "request-revision": { label: "Revision requested", tone: "warn", icon: PencilLine },
};

const ANSWER: Record<Answer, Look> = {
  accept: { label: "Accepted and revised", tone: "good", icon: Check },
  escalate: { label: "Escalated", tone: "bad", icon: ArrowUpRight },
  "no-change": { label: "No change needed", tone: "neutral", icon: Minus },
};

export function decisionLook(decision: Decision | null): Look {
  return decision ? DECISION[decision] : { label: "No clear decision", tone: "neutral", icon: CircleHelp };
}

/** For tight places, where the kind of approval matters less than that it is one. */
export function briefDecisionLook(decision: Decision | null): Look {
  return decisionLook(decision?.startsWith("approve") ? "approve" : decision);
}

export function answerLook(answer: Answer | null): Look {
  return answer ? ANSWER[answer] : { label: "Responded", tone: "neutral", icon: Undo2 };
}
