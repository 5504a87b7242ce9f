import { useEffect, useEffectEvent } from "react";
import { usePlace } from "./navigation";

export type Shortcuts = Record<string, ((event: KeyboardEvent) => unknown) | false | undefined>;

/** A view's own single keys. They rest while a field or a dialog has the keyboard. */
export function useShortcuts(shortcuts: Shortcuts): void {
  const { overlay } = usePlace();
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // Shift is often still down from choosing a range.
    const action = shortcuts[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    // Many layouts need AltGr, which Windows reports as Ctrl and Alt, for a bracket.
    const command = event.metaKey || (event.ctrlKey && !event.altKey);
    if (!action || overlay || command || isTyping(event)) return;
    event.preventDefault();
    action(event);
  });
  useEffect(() => {
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);
}

export function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select") !== null;
}
