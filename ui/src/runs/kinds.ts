import { type LucideIcon, Repeat, Route, Ticket } from "lucide-react";
import type { Kind } from "../backend";

export const KINDS: Record<Kind, { title: string; icon: LucideIcon; about: string; roles: string[] }> = {
  trip: {
    title: "Trip",
    icon: Route,
    about: "Three agents plan, review each other, then build and test.",
    roles: ["planner", "architect", "constructor"],
  },
  loop: {
    title: "Loop",
    icon: Repeat,
    about: "A Lead builds and an Evaluator judges, until the goal is met.",
    roles: ["lead", "evaluator"],
  },
  ticket: {
    title: "Ticket",
    icon: Ticket,
    about: "Roles hand off in lanes, across repositories, up to a release.",
    roles: ["architect", "backend-dev", "reviewer", "tester", "qa", "releaser"],
  },
};

export const KIND_OPTIONS = Object.entries(KINDS).map(([value, { title }]) => ({ value: value as Kind, label: title }));
