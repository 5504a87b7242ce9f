import { Plus, X } from "lucide-react";
import { useId } from "react";
import { Button, IconButton } from "../../components/Button";
import type { Lists, Setting, Typed } from "./schema";

interface Props {
  setting: Setting;
  value: Typed;
  fault: string | undefined;
  onChange(value: Typed): void;
}

const rowsFor = (lines: string): number => Math.min(10, Math.max(2, lines.split("\n").length));

export function SettingField({ setting, value, fault, onChange }: Props) {
  const id = useId();
  const { name, type, description, required } = setting;
  const control = () => {
    if (typeof value === "boolean") {
      return <input id={id} name={name} type="checkbox" checked={value} onChange={() => onChange(!value)} />;
    }
    if (typeof value !== "string") return <ListsField id={id} name={name} lists={value} onChange={onChange} />;
    const common = {
      id,
      name,
      value,
      onChange: (event: { target: { value: string } }) => onChange(event.target.value),
    };
    if (setting.enum) {
      return (
        <select {...common}>
          {[...new Set([...setting.enum, value])].map((option) => (
            <option key={option} value={option}>
              {option || "Not set"}
            </option>
          ))}
        </select>
      );
    }
    if (type === "array")
      return <textarea rows={rowsFor(value)} placeholder="One a line" spellCheck={false} {...common} />;
    return <input inputMode={type === "string" ? "text" : "decimal"} spellCheck={false} {...common} />;
  };
  return (
    <div className="plugin-setting">
      <div>
        <label htmlFor={id}>
          <code>{name}</code>
          {required && <span className="muted"> · required</span>}
        </label>
        <p className="muted verbatim">{description}</p>
      </div>
      <div className="field" data-invalid={fault !== undefined}>
        {control()}
        {fault && <p role="alert">{fault}</p>}
      </div>
    </div>
  );
}

function ListsField({
  id,
  name,
  lists,
  onChange,
}: {
  id: string;
  name: string;
  lists: Lists;
  onChange(lists: Lists): void;
}) {
  return (
    <>
      {lists.map(([key, lines], index) => (
        <div key={index} className="named-list">
          <input
            aria-label={`Name ${index + 1} in ${name}`}
            placeholder="Name"
            spellCheck={false}
            value={key}
            onChange={(event) => onChange(lists.with(index, [event.target.value, lines]))}
          />
          <textarea
            aria-label={`List ${index + 1} in ${name}`}
            placeholder="One a line"
            spellCheck={false}
            rows={rowsFor(lines)}
            value={lines}
            onChange={(event) => onChange(lists.with(index, [key, event.target.value]))}
          />
          <IconButton
            icon={X}
            label={`Remove list ${index + 1} of ${name}`}
            onClick={() => onChange(lists.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div>
        <Button id={id} icon={Plus} aria-label={`Add a list to ${name}`} onClick={() => onChange([...lists, ["", ""]])}>
          Add a list
        </Button>
      </div>
    </>
  );
}
