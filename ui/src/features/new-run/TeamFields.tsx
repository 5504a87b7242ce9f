import type { StartPreview } from "../../backend";
import { Checkbox, Field } from "../../components/Form";
import { roleTitle } from "../../runs/roles";
import { agentOf, castOf } from "./cast";
import type { DraftProps } from "./draft";

/** Who plays each role, what it may cost, and where the run stops to ask. */
export function TeamFields({ draft, preview, faults, onChange }: DraftProps & { preview: StartPreview }) {
  const { kind } = draft;
  const iterates = kind === "loop" && !draft.quick;
  return (
    <div className="thirds">
      {castOf(draft, preview).map((choice) => (
        <Field key={choice.role} label={roleTitle(choice.role)}>
          <select
            name={choice.role}
            value={agentOf(choice, draft)}
            onChange={(event) => onChange({ agents: new Map(draft.agents).set(choice.role, event.target.value) })}
          >
            {preview.agents.map(({ name, title, path }) => (
              <option key={name} value={name}>
                {title}
                {path ? name === choice.agent && choice.model && ` (${choice.model})` : " (not installed)"}
              </option>
            ))}
          </select>
        </Field>
      ))}
      {iterates && (
        <Field label="Iterations at most" error={faults.cap}>
          <input
            name="cap"
            inputMode="numeric"
            placeholder="10"
            value={draft.cap}
            onChange={(event) => onChange({ cap: event.target.value })}
          />
        </Field>
      )}
      <Field label="Budget in US dollars" error={faults.budget}>
        <input
          name="budget"
          inputMode="decimal"
          placeholder={preview.budget_usd?.toString() ?? "No limit"}
          value={draft.budget}
          onChange={(event) => onChange({ budget: event.target.value })}
        />
      </Field>
      <div className="gates">
        {(kind === "trip" || kind === "ticket") && (
          <Checkbox
            name="ask-plan"
            checked={draft.askPlan ?? preview.ask_plan}
            onChange={(askPlan) => onChange({ askPlan })}
          >
            Ask me to approve the plan before coding
          </Checkbox>
        )}
        {kind === "trip" && (
          <Checkbox
            name="ask-rollback"
            checked={draft.askRollback ?? preview.ask_rollback}
            onChange={(askRollback) => onChange({ askRollback })}
          >
            Let my vote decide a rollback
          </Checkbox>
        )}
        {kind === "ticket" && (
          <Checkbox
            name="ask-release"
            checked={draft.askRelease ?? preview.ask_release}
            onChange={(askRelease) => onChange({ askRelease })}
          >
            Ask me before the release
          </Checkbox>
        )}
        {iterates && (
          <>
            <Checkbox name="worktree" checked={draft.worktree} onChange={(worktree) => onChange({ worktree })}>
              Work in a worktree of its own
            </Checkbox>
            <Checkbox name="once" checked={draft.once} onChange={(once) => onChange({ once })}>
              Stop after one iteration
            </Checkbox>
            <Checkbox name="archive" checked={draft.archive} onChange={(archive) => onChange({ archive })}>
              Archive a mailbox that has this name
            </Checkbox>
          </>
        )}
      </div>
    </div>
  );
}
