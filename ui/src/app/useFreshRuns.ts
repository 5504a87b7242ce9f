import { useEffect } from "react";
import { forgetStored, readStored } from "../components/useStored";
import type { QueuedRun } from "../features/sidebar/queue";

const KEY = "run starts";

/** A discarded run's name is free again. What was typed for that run must not be sent to the next of its name. */
export function useFreshRuns(runs: QueuedRun[]): void {
  useEffect(() => {
    const starts = readStored<Record<string, string>>(KEY) ?? {};
    const fresh = runs.filter(
      ({ key, summary }) => summary.own && summary.started_at && starts[key] !== summary.started_at,
    );

    for (const { key, summary } of fresh) {
      // Everything that is stored for a run has a key that ends in the run's.
      if (starts[key]) forgetStored((stored) => stored.endsWith(` ${key}`) || stored.endsWith(`\n${key}`));
      starts[key] = summary.started_at ?? "";
    }
    if (fresh.length > 0) localStorage.setItem(KEY, JSON.stringify(starts));
  }, [runs]);
}
