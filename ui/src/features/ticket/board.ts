import { Check, CircleDashed, CircleDot, Clock, Minus } from "lucide-react";
import type { Attempt, HandoffFile, LaneSummary } from "../../backend";
import type { Look } from "../../components/Badge";
import { moment } from "../../text/format";
import { fileLook } from "../../ticket/files";

/** One report covers all lanes. Its failure counts against those that it names, or all if it names none. */
export function lookInLane(file: HandoffFile, { repo }: LaneSummary): Look {
  const elsewhere = file.passed === false && file.lanes.length > 0 && !file.lanes.includes(repo);
  return elsewhere ? { label: "Failed in another lane", tone: "neutral", icon: Minus } : fileLook(file);
}

export function developLook({ repo, role, cycle, due }: LaneSummary, attempts: Attempt[]): Look {
  const working = attempts.some(({ state, turn }) => state === "running" && turn.endsWith(`-${repo}-${role}`));
  if (working) return { label: "Working", tone: "active", icon: CircleDot };
  if (due) return { label: "Due", tone: "warn", icon: Clock };
  return cycle > 0
    ? { label: `Cycle ${cycle}`, tone: "good", icon: Check }
    : { label: "Not yet", tone: "neutral", icon: CircleDashed };
}

/** A claim is one line: a role and a time. */
export function describeClaim(claim: string): string {
  const [holder, ...time] = claim.split(" ");
  return [`Claimed by ${holder}`, moment(time.join(" "))].filter(Boolean).join(", ");
}
