import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { backlogQuery } from "../../backend/queries";
import { IconButton } from "../../components/Button";
import { Checkbox, Field, TextField } from "../../components/Form";
import { AgentField } from "../../runs/AgentField";
import { capitalize } from "../../text/format";
import { amount } from "../../text/numbers";
import type { TypedOptions } from "./options";

interface Props {
  root: string;
  options: TypedOptions;
  /** The task that is being edited. */
  name?: string;
  onChange(part: Partial<TypedOptions>): void;
}

export function OptionFields({ root, options, name, onChange }: Props) {
  const { kinds = [], tasks = [] } = useQuery(backlogQuery(root)).data ?? {};
  const { kind, after, agent, budget } = options;
  const others = tasks.filter((task) => task.name !== name && task.state !== "merged" && !after.includes(task.name));

  return (
    <>
      <div className="thirds">
        <Field label="Kind">
          <select name="kind" value={kind} onChange={(event) => onChange({ kind: event.target.value })}>
            {kinds.map((value) => (
              <option key={value} value={value}>
                {value === "fix" ? "Quick fix" : capitalize(value)}
              </option>
            ))}
          </select>
        </Field>
        <AgentField
          root={root}
          value={agent}
          otherwise="As in the settings"
          onChange={(value) => onChange({ agent: value })}
        />
        <TextField
          label="Budget per task, in US dollars"
          name="budget"
          placeholder="As in the settings"
          value={budget}
          error={amount(budget).error}
          onChange={(text) => onChange({ budget: text })}
        />
      </div>
      {others.length + after.length > 0 && (
        <div className="material comes-after">
          <Field label="Comes after">
            <select name="after" value="" onChange={(event) => onChange({ after: [...after, event.target.value] })}>
              <option value="">Choose a task whose code it needs</option>
              {others.map((task) => (
                <option key={task.name}>{task.name}</option>
              ))}
            </select>
          </Field>
          <ul aria-label="Tasks that come first">
            {after.map((earlier) => (
              <li key={earlier} className="card row">
                <span className="truncate">{earlier}</span>
                <IconButton
                  icon={X}
                  label={`Remove ${earlier}`}
                  onClick={() => onChange({ after: after.filter((other) => other !== earlier) })}
                />
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

export function MergeField({ options, onChange }: Pick<Props, "options" | "onChange">) {
  return (
    <Checkbox name="merge" checked={options.merge} onChange={(merge) => onChange({ merge })}>
      Merge without asking me, if the checks cover the change and nothing is in doubt
    </Checkbox>
  );
}
