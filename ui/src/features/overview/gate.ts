import type { RunDetail } from "../../backend";
import { isAgentWork } from "../../runs/attempts";
import { roleTitle } from "../../runs/roles";
import { runLook } from "../../runs/standing";
import { list } from "../../text/format";

/** Whom the protocol waits for before its next step. */
export function gateLine({ summary, attempts }: RunDetail): string | null {
  if (summary.needs !== null) return runLook(summary).label;
  if (summary.status !== "running") return null;
  const busy = attempts
    .filter(({ state }) => state === "running")
    .map((attempt) => {
      if (isAgentWork(attempt)) return attempt.role === "qa" ? "QA" : `the ${roleTitle(attempt.role)}`;
      return ["checks", "evidence"].includes(attempt.task)
        ? "the checks"
        : attempt.task === "setup"
          ? "set-up"
          : "Tripdeck";
    });
  return busy.length > 0 ? `Waiting for ${list([...new Set(busy)])}` : "Recording the last step";
}
