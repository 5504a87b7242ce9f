import type { RunOutcome } from "../backend";

export function costOf({ costs }: RunOutcome): number {
  return costs.reduce((sum, [, usd]) => sum + (usd ?? 0), 0);
}
