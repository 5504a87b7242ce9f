import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Checkbox, Field } from "../../components/Form";
import type { SectionProps, SettingsForm } from "./form";

type KeyOf<Value> = { [Key in keyof SettingsForm]: SettingsForm[Key] extends Value ? Key : never }[keyof SettingsForm];

export function Section({ title, about, children }: { title: string; about: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p className="muted">{about}</p>
      </header>
      <div className="settings-fields">{children}</div>
    </section>
  );
}

interface TextProps extends SectionProps {
  name: KeyOf<string>;
  label: string;
  placeholder?: string;
  /** Makes it a text area. */
  rows?: number;
}

export function Text({ name, label, placeholder, rows, form, faults, onChange }: TextProps) {
  const Control = rows ? "textarea" : "input";
  return (
    <Field label={label} error={faults[name]}>
      <Control
        name={name}
        rows={rows}
        placeholder={placeholder}
        spellCheck={false}
        value={form[name]}
        onChange={(event) => onChange({ [name]: event.target.value })}
      />
    </Field>
  );
}

export function Toggle({ name, label, form, onChange }: SectionProps & { name: KeyOf<boolean>; label: string }) {
  return (
    <Checkbox name={name} checked={form[name]} onChange={(checked) => onChange({ [name]: checked })}>
      {label}
    </Checkbox>
  );
}

/** Something that the project's manifests suggest, one click from being taken. */
export function Suggestion({ label, code, onTake }: { label: string; code: string; onTake(): void }) {
  return (
    <button type="button" className="row suggestion" onClick={onTake}>
      <Plus aria-hidden />
      {label} <code className="truncate">{code}</code>
    </button>
  );
}
