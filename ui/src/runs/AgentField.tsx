import { useQuery } from "@tanstack/react-query";
import { previewQuery } from "../backend/queries";
import { Field } from "../components/Form";

interface Props {
  root: string;
  /** Empty for no choice. */
  value: string;
  /** What no choice means. */
  otherwise: string;
  onChange(agent: string): void;
}

export function AgentField({ root, value, otherwise, onChange }: Props) {
  const agents = useQuery(previewQuery(root)).data?.agents ?? [];
  return (
    <Field label="Agent">
      <select name="agent" value={value} onChange={(event) => onChange(event.target.value)}>
        <option value="">{otherwise}</option>
        {agents.map(({ name, title, path }) => (
          <option key={name} value={name}>
            {title}
            {!path && " (not installed)"}
          </option>
        ))}
      </select>
    </Field>
  );
}
