interface Props<Value> {
  label: string;
  options: { value: Value; label: string }[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Segmented<Value extends string | number>({ label, options, value, onChange }: Props<Value>) {
  return (
    <fieldset className="segmented" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
