import type { Attempt } from "../../backend";
import { isAgentWork } from "../../runs/attempts";
import { count, dollars } from "../../text/format";

interface Spending {
  turns: number;
  retries: number;
  /** `null` when no attempt reported a cost, which is not the same as free. */
  usd: number | null;
  /** Whether some attempts reported none, so that `usd` is a lower bound. */
  partial: boolean;
  /** Whether any of it is a client's estimate under a subscription. */
  estimated: boolean;
}

export function spendingOf(attempts: Attempt[]): Spending {
  const billed = attempts.filter(isAgentWork);
  const known = billed.flatMap(({ cost_usd }) => (cost_usd === null ? [] : [cost_usd]));
  const turns = new Set(billed.map(({ turn }) => turn)).size;
  return {
    turns,
    retries: billed.length - turns,
    usd: known.length > 0 ? known.reduce((sum, usd) => sum + usd) : null,
    partial: billed.some(({ cost_usd }) => cost_usd === null),
    estimated: billed.some(({ cost_usd, cost_estimated }) => cost_usd !== null && cost_estimated),
  };
}

export function describeSpending({ usd, partial, estimated }: Spending): string {
  if (usd === null) return "Not reported";
  return `${partial ? "At least " : ""}${dollars(usd)}${estimated ? " estimated" : ""}`;
}

export function describeTurns({ turns, retries }: Spending): string {
  return count(turns, "turn") + (retries > 0 ? `, ${retries} ${retries === 1 ? "retry" : "retries"}` : "");
}
