import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import type { RoleSetting } from "../../backend";
import { diagnosisQuery } from "../../backend/queries";
import { Button } from "../../components/Button";
import { RoleName } from "../../runs/RoleName";
import type { SectionProps } from "./form";
import { Section } from "./parts";

export function Roles({ root, isOwn, form, onChange }: SectionProps & { root: string; isOwn: boolean }) {
  const known = useQuery(diagnosisQuery(root)).data?.agents ?? [];
  const chosen = form.roles.flatMap(({ agent }) => agent ?? []);
  const names = [...new Set([...[...known, ...form.agents].map(({ name }) => name.trim()), ...chosen])].filter(Boolean);
  // Most roles follow the default. A row that was shown stays, so that it does not vanish while it is edited.
  const [shown, setShown] = useState(() =>
    form.roles.filter(({ agent, model }) => agent ?? model).map(({ role }) => role),
  );
  const isShown = ({ role, agent }: RoleSetting): boolean =>
    role === "default" || agent !== null || shown.includes(role);
  const titleOf = (name: string): string => {
    const agent = known.find((it) => it.name === name);
    return agent ? `${agent.title}${agent.path ? "" : " (not installed)"}` : name;
  };
  return (
    <Section title="Roles" about="Which agent plays each role, and with which model.">
      {form.roles.map((setting, index) => {
        if (!isShown(setting)) return null;
        const { role, agent, model } = setting;
        const change = (part: Partial<RoleSetting>): void =>
          onChange({ roles: form.roles.with(index, { ...setting, ...part }) });
        return (
          <div key={role} className="role-row">
            <RoleName name={role} />
            <select
              name={`${role}-agent`}
              aria-label={`Agent for ${role}`}
              value={agent ?? ""}
              onChange={({ target: { value } }) => change(value ? { agent: value } : { agent: null, model: null })}
            >
              <option value="">
                {isOwn ? "As the team has it" : role === "default" ? "Not set: Claude Code" : "Same as the default"}
              </option>
              {names.map((name) => (
                <option key={name} value={name}>
                  {titleOf(name)}
                </option>
              ))}
            </select>
            <input
              name={`${role}-model`}
              aria-label={`Model for ${role}`}
              placeholder={agent === null ? "With its model" : "The agent's usual model"}
              disabled={agent === null && model === null}
              spellCheck={false}
              value={model ?? ""}
              onChange={(event) => change({ model: event.target.value.trim() || null })}
            />
          </div>
        );
      })}
      {!form.roles.every(isShown) && (
        <div>
          <Button icon={Plus} onClick={() => setShown(form.roles.map(({ role }) => role))}>
            Choose for single roles
          </Button>
        </div>
      )}
    </Section>
  );
}
