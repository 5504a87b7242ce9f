import type { ComponentProps } from "react";

interface Props extends Omit<ComponentProps<"input">, "onChange" | "onKeyDown"> {
  label: string;
  onChange(text: string): void;
  onEnter?(event: { shiftKey: boolean; currentTarget: HTMLInputElement }): void;
}

/** A field that searches as it is typed in. Escape gives the keyboard back, and keeps the words. */
export function SearchField({ label, onChange, onEnter, ...rest }: Props) {
  return (
    <input
      {...rest}
      aria-label={label}
      spellCheck={false}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter") onEnter?.(event);
        if (event.key === "Escape") event.currentTarget.blur();
      }}
    />
  );
}
