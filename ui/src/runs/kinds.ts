import { type LucideIcon, Repeat, Route, Ticket } from "lucide-react";
import type { Kind } from "../backend";

/** `turns` is how many it takes if nothing is sent back. */
export const KINDS: Record<Kind, { title: string; icon: LucideIcon; about: string; roles: string[]; turns: number }> = {
  trip: {
    title: "Trip",
    icon: Route,
    about: "Three agents plan, review each other, then build and test.",
    roles: ["planner", "architect", "constructor"],
    turns: 11,
  },
  loop: {
    title: "Loop",
    icon: Repeat,
    about: "A Lead builds and an Evaluator judges, until the goal is met.",
    roles: ["lead", "evaluator"],
    turns: 2,
  },
  ticket: {
    title: "Ticket",
    icon: Ticket,
    about: "Roles hand off in lanes, across repositories, up to a release.",
    roles: ["architect", "backend-dev", "reviewer", "tester", "qa", "releaser"],
    turns: 7,
  },
};

export const KIND_OPTIONS = Object.entries(KINDS).map(([value, { title }]) => ({ value: value as Kind, label: title }));
