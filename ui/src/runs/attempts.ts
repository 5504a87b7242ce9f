import type { Attempt } from "../backend";
import { TRIPDECK } from "./roles";

export function attemptKey(attempt: Attempt): string {
  return `${attempt.turn}#${attempt.number}`;
}

/** Checks, set-up and a release's chores are Tripdeck's own work: no agent runs, and nothing is billed. */
export function isAgentWork({ role, agent }: Attempt): boolean {
  return role !== "lead" || agent !== null;
}

export function actorOf(attempt: Attempt): string {
  return isAgentWork(attempt) ? attempt.role : TRIPDECK;
}

/** When it began and ended. One that was cut off with no recorded end has no length. */
export function span(attempt: Attempt, now: number): { start: number; end: number } {
  const start = Date.parse(attempt.started_at);
  const end = attempt.ended_at ? Date.parse(attempt.ended_at) : attempt.state === "running" ? now : start;
  return { start, end: Math.max(start, end) };
}

export function elapsed(attempt: Attempt, now: number): number {
  const { start, end } = span(attempt, now);
  return end - start;
}
