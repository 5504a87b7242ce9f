import type { ComponentProps } from "react";

/** A region that scrolls, from the keyboard too. */
export function Scroll({ label, className = "", ...rest }: ComponentProps<"section"> & { label?: string }) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by key only what can take the focus
  return <section className={`scroll ${className}`} aria-label={label} tabIndex={0} {...rest} />;
}
