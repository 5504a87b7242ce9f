import type { Event, RunDetail, StepView } from "../backend";
import type { Look } from "../components/Badge";
import { loopOutline } from "../loop/outline";
import { ticketOutline } from "../ticket/outline";
import { tripOutline } from "../trip/outline";
import { workflowOutline } from "../workflow/outline";

/** Any Markdown file of a run, ready to be read on its own. */
export interface RunDocument {
  path: string;
  title: string;
  author: string | null;
  body: string;
}

export interface Verdict {
  /** The document that gives it. */
  path: string;
  look: Look;
  current: boolean | null;
  /** What the result rests on. */
  evidence?: string | null;
}

/** One judge of the code, with its latest word. */
export interface Judge {
  title: string;
  by: string;
  verdict: Verdict | undefined;
}

/** What every kind of run has, for the views that they share. */
export interface Outline {
  steps: StepView[];
  events: Event[];
  /** The roles that take turns, in the protocol's order. */
  cast: readonly string[];
  /** Who writes the code, as a sentence would name them. */
  builder: string;
  documents: RunDocument[];
  judges: Judge[];
}

const UNREADABLE: Outline = { steps: [], events: [], cast: [], builder: "the team", documents: [], judges: [] };

export function outlineOf({ summary, trip, loop, ticket, workflow }: RunDetail): Outline {
  if (workflow) return workflowOutline(workflow);
  if (loop) return loopOutline(loop);
  if (ticket) return ticketOutline(ticket, summary.ticket?.lanes ?? []);
  return trip ? tripOutline(trip) : UNREADABLE;
}
