import { Check, OctagonAlert, ShieldAlert, Undo2, UserCheck, X } from "lucide-react";
import type { WorkflowRecord } from "../backend";
import type { Look } from "../components/Badge";

/** What came of checks, a verdict or a question. Other records have no outcome. */
export function outcomeLook({ kind, outcome }: WorkflowRecord): Look | undefined {
  const isChecks = kind === "checks";
  switch (outcome) {
    case "passed":
      return { label: isChecks ? "Passed" : "Approved", tone: "good", icon: Check };
    case "failed":
      return isChecks ? { label: "Failed", tone: "bad", icon: X } : { label: "Sent back", tone: "bad", icon: Undo2 };
    case "disputed":
      return { label: "Disputed", tone: "warn", icon: ShieldAlert };
    case "needs-human":
      return { label: "Human check", tone: "active", icon: UserCheck };
    case "blocked":
      return { label: "Blocked", tone: "bad", icon: OctagonAlert };
    default:
      return undefined;
  }
}

/** A verdict's first line is shown as a badge, and a trial's data as a table. */
export function textOf({ kind, body }: WorkflowRecord): string {
  if (kind === "verdict") return body.replace(/^VERDICT: \w+\s*/, "");
  return kind === "trial" ? body.replace(/^`{3,}json\n.*/ms, "") : body;
}
