import type { Task, TaskOptions } from "../../backend";
import { amount } from "../../text/numbers";

/** A task's options as they are typed. */
export interface TypedOptions {
  kind: string;
  after: string[];
  merge: boolean;
  agent: string;
  budget: string;
}

export const USUAL_OPTIONS: TypedOptions = { kind: "fix", after: [], merge: false, agent: "", budget: "" };

const NO_CHOICES = { roles: [], ask_plan: null, ask_rollback: null, ask_release: null };

export function typedOptionsOf({ kind, after, merge, choices }: Task): TypedOptions {
  return { kind, after, merge, agent: choices.agent ?? "", budget: choices.budget_usd?.toString() ?? "" };
}

/** What the form has no field for stays as `old` has it. */
export function toOptions({ kind, after, merge, agent, budget }: TypedOptions, old?: Task): TaskOptions {
  const choices = { ...(old?.choices ?? NO_CHOICES), agent: agent || null, budget_usd: amount(budget).value };
  return { kind, after, merge, choices };
}
