import type { Attempt } from "../../backend";
import { span } from "../../runs/attempts";

/** Positions are fractions of the timeline's width. */
export interface Layout {
  bars: { attempt: Attempt; left: number; width: number }[];
  /** Stretches in which nobody worked, drawn shorter than they were. */
  breaks: { at: number; milliseconds: number }[];
  /** How long anybody worked. */
  busy: number;
}

const SHORTEST_BREAK_MS = 10_000;
const BREAK_SHARE = 0.03;

/** Lays attempts out in time. A night spent waiting for a user must not squeeze the work to nothing. */
export function layOut(attempts: Attempt[], now: number): Layout {
  const spans = attempts.map((attempt) => ({ attempt, ...span(attempt, now) })).sort((a, b) => a.start - b.start);
  const origin = spans[0]?.start ?? 0;

  let reached = origin;
  let busy = 0;
  const gapped = spans.map((it) => {
    const gap = Math.max(0, it.start - reached);
    busy += Math.max(0, it.end - Math.max(it.start, reached));
    reached = Math.max(reached, it.end);
    return { ...it, gap };
  });

  const kept = busy * BREAK_SHARE;
  let cut = 0;
  const breaks: Layout["breaks"] = [];
  const placed = gapped.map(({ attempt, start, end, gap }) => {
    if (gap > Math.max(kept, SHORTEST_BREAK_MS)) {
      cut += gap - kept;
      breaks.push({ at: start - origin - cut - kept / 2, milliseconds: gap });
    }
    return { attempt, left: start - origin - cut, width: end - start };
  });

  const total = Math.max(1, reached - origin - cut);
  return {
    bars: placed.map(({ attempt, left, width }) => ({ attempt, left: left / total, width: width / total })),
    breaks: breaks.map(({ at, milliseconds }) => ({ at: at / total, milliseconds })),
    busy,
  };
}
