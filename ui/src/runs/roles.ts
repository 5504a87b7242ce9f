import { capitalize } from "../text/format";

/** Stands for Tripdeck where it works itself: checks, set-up and the chores of a release. */
export const TRIPDECK = "tripdeck";

const ALIASES = new Map([
  ["leader", "lead"],
  ["eval", "evaluator"],
]);

const TITLES = new Map([
  ["person", "You"],
  ["qa", "QA"],
]);

/** Logs spell roles in either case, and some in two ways. A team may add roles of its own. */
export function toRole(name: string | null): string {
  const lower = name?.trim().toLowerCase() ?? "";
  return ALIASES.get(lower) ?? lower;
}

export function roleTitle(name: string): string {
  const role = toRole(name);
  return TITLES.get(role) ?? capitalize(role.replace(/-\w$/, (letter) => letter.toUpperCase()).replaceAll("-", " "));
}
