import type { Attempt, RollbackView } from "../../backend";
import { count, dollars, duration } from "../../text/format";
import { layOut } from "../overview/layout";
import { spendingOf } from "../overview/spending";

const PLANNING = ["draft", "review-plan", "respond", "moderate"];

/** What some of a trip's work takes. */
export interface Effort {
  turns: number;
  /** `null` if no agent reported a cost. */
  usd: number | null;
  /** Whether some turns reported none. */
  partial: boolean;
  milliseconds: number;
}

function effortOf(attempts: Attempt[], plans: number): Effort {
  const { turns, usd, partial } = spendingOf(attempts);
  return {
    partial,
    turns: Math.round(turns / plans),
    usd: usd === null ? null : usd / plans,
    milliseconds: layOut(attempts, Date.now()).busy / plans,
  };
}

/** What the trip has taken so far, and on average for each of its plans. Votes are no part of a new round. */
export function forecast(
  attempts: Attempt[],
  rollbacks: RollbackView[],
): Record<"spent" | "planning" | "building", Effort> {
  const plans = 1 + rollbacks.filter(({ status }) => status === "approved").length;
  return {
    spent: effortOf(attempts, 1),
    planning: effortOf(
      attempts.filter(({ task }) => PLANNING.includes(task)),
      plans,
    ),
    building: effortOf(
      attempts.filter(({ task }) => task !== "vote" && !PLANNING.includes(task)),
      plans,
    ),
  };
}

export function describeEffort({ turns, usd, partial, milliseconds }: Effort): string {
  return [usd !== null && `${partial ? "at least " : ""}${dollars(usd)}`, count(turns, "turn"), duration(milliseconds)]
    .filter(Boolean)
    .join(" · ");
}
