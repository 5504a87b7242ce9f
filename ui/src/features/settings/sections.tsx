import type { Suggestions } from "../../backend";
import { Checkbox } from "../../components/Form";
import { Segmented } from "../../components/Segmented";
import { linesOf, type SectionProps } from "./form";
import { Section, Suggestion, Text, Toggle } from "./parts";

export function SetUp({ suggested, ...section }: SectionProps & { suggested: Suggestions }) {
  const { form, onChange } = section;
  const { setup } = suggested;
  const copied = linesOf(form.copy);
  return (
    <Section title="Set-up" about="Prepares each new worktree. Nothing that it makes, copies or links is committed.">
      <Text name="setup" label="Command" placeholder="None" {...section} />
      {setup && !form.setup.trim() && (
        <Suggestion label="Set up with" code={setup} onTake={() => onChange({ setup })} />
      )}
      <Text name="run" label="Command for Try it, which should listen on $PORT" placeholder="None" {...section} />
      <div className="settings-columns">
        <Text name="copy" label="Copy from your checkout" placeholder="One path a line" rows={2} {...section} />
        <Text name="link" label="Link to your checkout" placeholder="One path a line" rows={2} {...section} />
      </div>
      {suggested.copy
        .filter((path) => !copied.includes(path))
        .map((path) => (
          <Suggestion
            key={path}
            label="Copy"
            code={path}
            onTake={() => onChange({ copy: [...copied, path].join("\n") })}
          />
        ))}
    </Section>
  );
}

export function Limits(section: SectionProps) {
  return (
    <Section title="Limits" about="A run that reaches one stops and asks you.">
      <div className="settings-columns">
        <Text name="turn_timeout" label="Time for a turn" placeholder="30m" {...section} />
        <Text name="attempts" label="Attempts for each turn" {...section} />
        <Text name="budget_usd" label="Budget in US dollars" placeholder="No limit" {...section} />
      </div>
      <div className="settings-columns">
        <Text name="coding_iterations" label="Coding iterations of a trip" {...section} />
        <Text name="rollbacks" label="Rollbacks that agents may propose" {...section} />
        <Text name="ticket_cycles" label="Cycles of a ticket" {...section} />
      </div>
    </Section>
  );
}

export function Gates(section: SectionProps) {
  return (
    <Section title="Approvals" about="Where a run waits for you.">
      <Toggle name="ask_plan" label="Ask me to approve the plan before coding" {...section} />
      <Toggle name="ask_rollback" label="Let my vote decide a rollback" {...section} />
      <Toggle name="ask_release" label="Ask me before a ticket's release" {...section} />
    </Section>
  );
}

/** The user's word counts over the team's either way, so having none is a choice too. */
const OWN_SANDBOX = [
  { value: "team", label: "As the team has it", sandbox: null },
  { value: "on", label: "Always on", sandbox: true },
  { value: "off", label: "Always off", sandbox: false },
];

export function Sandbox({ isOwn, ...section }: SectionProps & { isOwn: boolean }) {
  const { form, onChange } = section;
  return (
    <Section title="Sandbox" about="Limits the files, keys and hosts that agents, checks and set-up can reach.">
      {isOwn ? (
        <div className="row">
          <Segmented
            label="The sandbox for my runs"
            options={OWN_SANDBOX}
            value={OWN_SANDBOX.find(({ sandbox }) => sandbox === form.sandbox)?.value ?? "team"}
            onChange={(chosen) =>
              onChange({ sandbox: OWN_SANDBOX.find(({ value }) => value === chosen)?.sandbox ?? null })
            }
          />
        </div>
      ) : (
        <Checkbox name="sandbox" checked={form.sandbox !== false} onChange={(sandbox) => onChange({ sandbox })}>
          Run them in the sandbox
        </Checkbox>
      )}
      {form.sandbox !== false ? (
        <Text
          name="writable"
          label="Further paths that they may write"
          placeholder="One path a line"
          rows={2}
          {...section}
        />
      ) : (
        <p className="settings-fault">Without it, they can do whatever you can.</p>
      )}
    </Section>
  );
}
