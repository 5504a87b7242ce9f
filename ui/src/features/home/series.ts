import type { Fate, RunOutcome } from "../../backend";
import { choiceTitle } from "../../runs/kinds";

export type Grouping = "agent" | "kind";

/** One bar of a chart: a day, or several. */
export interface Period {
  /** Its local midnight, in milliseconds. */
  start: number;
  /** By the name of a series. */
  values: Map<string, number>;
}

export interface Entry {
  time: string;
  series: string;
  value: number;
}

export const FATES: Record<Fate, string> = {
  merged: "Merged",
  done: "Done, not merged",
  unfinished: "Unfinished",
  dropped: "Discarded or reverted",
};

/** A run counts for the agents that wrote its code. */
export function groupOfOutcome({ builders, kind }: RunOutcome, grouping: Grouping): string {
  return grouping === "kind" ? choiceTitle(kind) : builders.join(" + ") || "Nothing built yet";
}

/** Adds entries up in periods of `length` days, of which the last ends with today. Older entries are left out. */
export function periodsOf(entries: Entry[], today: Date, total: number, length: number): Period[] {
  const periods = Array.from({ length: total }, (_, index): Period => {
    // By the calendar, since a day on which the clocks change has other than 24 hours.
    const first = today.getDate() + 1 - (total - index) * length;
    return { start: new Date(today.getFullYear(), today.getMonth(), first).getTime(), values: new Map() };
  });
  for (const { time, series, value } of entries) {
    const moment = Date.parse(time);
    const values = periods.findLast(({ start }) => start <= moment)?.values;
    values?.set(series, (values.get(series) ?? 0) + value);
  }
  return periods;
}

export function sumOf({ values }: Period): number {
  return [...values.values()].reduce((sum, value) => sum + value, 0);
}
