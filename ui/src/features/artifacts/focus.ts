// How other views tell the Artifacts tab what to open on.

import { splitQuote } from "../../text/gist";

export type Mode = "read" | "history" | "compare";

export const HISTORY = "history";

export const changeFocus = (name: string): string => `compare\n${name}`;

export const passageFocus = (name: string, quote: string | null): string => `read\n${name}\n${quote ?? ""}`;

export function parseFocus(focus: string | null): { mode: Mode; name: string | null; quote: string | null } {
  const [mode, name = null, ...quote] = focus?.split("\n") ?? [];
  return { mode: mode === "history" || mode === "compare" ? mode : "read", name, quote: quote.join("\n") || null };
}

/** The passage that a concern quotes, as a block or between quotation marks. */
export function quoteIn(concern: string): string | null {
  return splitQuote(concern).quote ?? /["“]([^"”]{8,})["”]/.exec(concern)?.[1] ?? null;
}
