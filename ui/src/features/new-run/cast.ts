import type { AgentStatus, Choices, NewLane, RoleChoice, StartPreview, WorkflowInfo } from "../../backend";
import { amount } from "../../text/numbers";
import { TEAM } from "../../trip/roles";
import type { Draft } from "./draft";

export function lanesOf({ lanes }: Draft, { repos, dev_roles }: StartPreview): NewLane[] {
  return lanes ?? repos.slice(0, 1).map((repo) => ({ repo, role: dev_roles[0] ?? null }));
}

/** The chosen one, or else the project's first, or else `secure`. */
export function workflowOf({ workflow }: Draft, { workflows }: StartPreview): WorkflowInfo | undefined {
  const named = (wanted: string | null): WorkflowInfo | undefined => workflows.find(({ name }) => name === wanted);
  return named(workflow) ?? workflows.find(({ file }) => file !== null) ?? named("secure");
}

/** The roles that the run would have, as `tripdeck.toml` casts them. */
export function castOf(draft: Draft, preview: StartPreview): RoleChoice[] {
  if (draft.kind === "loop") return preview.loop_roles;
  if (draft.kind === "workflow") return workflowOf(draft, preview)?.roles ?? [];
  if (draft.kind === "trip") return TEAM.flatMap((name) => preview.roles.filter(({ role }) => role === name));
  const lanes = lanesOf(draft, preview);
  return preview.ticket_roles.filter(
    ({ role }) => !preview.dev_roles.includes(role) || lanes.some((lane) => lane.role === role),
  );
}

export function agentOf({ role, agent }: RoleChoice, draft: Draft): string {
  return draft.agents.get(role) ?? agent;
}

/** The agents that the run would use, each once. */
export function chosenAgents(draft: Draft, preview: StartPreview): AgentStatus[] {
  return preview.agents.filter(({ name }) => castOf(draft, preview).some((it) => agentOf(it, draft) === name));
}

/** Sends only what the user changed, so that the rest, such as a role's model, stays as configured. */
export function toChoices(draft: Draft, preview: StartPreview): Choices {
  const cast = castOf(draft, preview);
  const changed = cast.filter((it) => agentOf(it, draft) !== it.agent);
  const [only, ...others] = chosenAgents(draft, preview);
  // One agent in place of all takes the turns of any further role too, such as a trip's lead.
  const agent = changed.length === cast.length && only && others.length === 0 ? only.name : null;
  return {
    agent,
    roles: agent ? [] : changed.map((it) => ({ role: it.role, agent: agentOf(it, draft), model: null })),
    budget_usd: amount(draft.budget).value,
    ask_plan: draft.askPlan,
    ask_rollback: draft.askRollback,
    ask_release: draft.askRelease,
  };
}
