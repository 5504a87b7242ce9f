import { type LucideIcon, Repeat, Route, Ticket, Workflow } from "lucide-react";
import type { Kind } from "../backend";

export const KINDS: Record<Kind, { title: string; icon: LucideIcon }> = {
  trip: { title: "Trip", icon: Route },
  loop: { title: "Loop", icon: Repeat },
  ticket: { title: "Ticket", icon: Ticket },
  workflow: { title: "Workflow", icon: Workflow },
};

export const KIND_OPTIONS = Object.entries(KINDS).map(([value, { title }]) => ({ value: value as Kind, label: title }));

/** A kind of run as the user chooses it. A quick fix is a loop with no plan. */
export type Choice = Kind | "fix";

/** The cheapest first, and then the team's own. `turns` is how many it takes if nothing is sent back. */
export const CHOICES: { value: Choice; title: string; purpose: string; turns: number }[] = [
  {
    value: "fix",
    title: "Quick fix",
    purpose: "A small, clear change. One agent builds it and another checks it.",
    turns: 2,
  },
  {
    value: "loop",
    title: "Loop",
    purpose: "A goal that may take several tries. It repeats until the goal is met.",
    turns: 2,
  },
  {
    value: "ticket",
    title: "Ticket",
    purpose: "A feature or a bug, in one repository or several, with QA's proofs.",
    turns: 7,
  },
  {
    value: "trip",
    title: "Trip",
    purpose: "A change whose design is open. Three agents agree on a plan first.",
    turns: 11,
  },
  {
    value: "workflow",
    title: "Workflow",
    purpose: "Your team's own steps and judges, or tests first, or a race.",
    turns: 3,
  },
];

export function choiceOf({ kind, quick }: { kind: Kind; quick: boolean }): Choice {
  return quick ? "fix" : kind;
}

export function choiceTitle(choice: string): string {
  return CHOICES.find(({ value }) => value === choice)?.title ?? choice;
}
