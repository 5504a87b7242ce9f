import type { ComponentProps, ReactNode } from "react";

/** Submits on Ctrl+Enter too, which is the only way from inside a text area. */
export function Form({ onSubmit, ...rest }: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit(): void }) {
  return (
    <form
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        // A click, unlike requestSubmit(), respects a disabled button.
        event.currentTarget.querySelector<HTMLButtonElement>("button[type=submit]")?.click();
      }}
      {...rest}
    />
  );
}

export function Field({ label, error, children }: { label: string; error?: string; children: ReactNode }) {
  return (
    <div className="field" data-invalid={error !== undefined}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {error && <p role="alert">{error}</p>}
    </div>
  );
}

interface TextFieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  error?: string;
  onChange(text: string): void;
}

export function TextField({ label, error, onChange, ...rest }: TextFieldProps) {
  return (
    <Field label={label} error={error}>
      <input spellCheck={false} onChange={(event) => onChange(event.target.value)} {...rest} />
    </Field>
  );
}

interface CheckboxProps {
  name: string;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
  children: ReactNode;
}

export function Checkbox({ onChange, children, ...rest }: CheckboxProps) {
  return (
    <label className="row">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {children}
    </label>
  );
}
