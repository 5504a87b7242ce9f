import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Check } from "../../backend";
import { Button, IconButton } from "../../components/Button";
import type { SectionProps } from "./form";
import { Section, Suggestion } from "./parts";

interface ListProps<Entry> {
  noun: string;
  entries: Entry[];
  blank: Entry;
  fault: string | undefined;
  onChange(entries: Entry[]): void;
  extra?(entry: Entry, change: (part: Partial<Entry>) => void): ReactNode;
}

/** Rows of a name and a command. */
export function CommandList<Entry extends Check>({ noun, entries, blank, fault, onChange, extra }: ListProps<Entry>) {
  return (
    <>
      {entries.map((entry, index) => {
        const change = (part: Partial<Entry | Check>): void => onChange(entries.with(index, { ...entry, ...part }));
        return (
          <div key={index} className="row command-row">
            {(["name", "command"] as const).map((key) => (
              <input
                key={key}
                name={`${noun}-${index}-${key}`}
                aria-label={`The ${key} of ${noun} ${index + 1}`}
                placeholder={key}
                spellCheck={false}
                value={entry[key]}
                onChange={(event) => change({ [key]: event.target.value })}
              />
            ))}
            {extra?.(entry, change)}
            <IconButton
              icon={X}
              label={`Remove ${noun} ${entry.name}`}
              onClick={() => onChange(entries.filter((other) => other !== entry))}
            />
          </div>
        );
      })}
      {fault && (
        <p className="settings-fault" role="alert">
          {fault}
        </p>
      )}
      <div>
        <Button icon={Plus} onClick={() => onChange([...entries, { ...blank }])}>
          Add {noun}
        </Button>
      </div>
    </>
  );
}

export function Agents({ form, faults, onChange }: SectionProps) {
  return (
    <Section title="Your own agents" about="Any program that speaks ACP, or that follows the command contract.">
      <CommandList
        noun="agent"
        entries={form.agents}
        blank={{ name: "", command: "", acp: true, env: [] }}
        fault={faults.agents}
        onChange={(agents) => onChange({ agents })}
        extra={({ name, acp, env = [] }, change) => (
          <>
            <select
              aria-label={`The protocol of ${name}`}
              value={acp ? "acp" : "command"}
              onChange={(event) => change({ acp: event.target.value === "acp" })}
            >
              <option value="acp">ACP</option>
              <option value="command">Command</option>
            </select>
            <textarea
              name={`${name}-env`}
              aria-label={`The variables of ${name}`}
              placeholder="Variables: NAME=value on each line"
              title="A name alone passes your own value on"
              rows={Math.max(1, env.length)}
              spellCheck={false}
              value={env.join("\n")}
              onChange={(event) => change({ env: event.target.value.split("\n") })}
            />
          </>
        )}
      />
    </Section>
  );
}

export function Checks({ suggested, form, faults, onChange }: SectionProps & { suggested: Check[] }) {
  const missing = suggested.filter(
    (it) => !form.checks.some((own) => own.name === it.name || own.command === it.command),
  );
  return (
    <Section title="Checks" about="Shell lines that must pass after each change to the code.">
      <CommandList
        noun="check"
        entries={form.checks}
        blank={{ name: "", command: "" }}
        fault={faults.checks}
        onChange={(checks) => onChange({ checks })}
      />
      {missing.map((check) => (
        <Suggestion
          key={check.name}
          label="Check with"
          code={check.command}
          onTake={() => onChange({ checks: [...form.checks, check] })}
        />
      ))}
    </Section>
  );
}
