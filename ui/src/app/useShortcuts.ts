import { useEffect, useEffectEvent } from "react";
import { usePlace } from "./navigation";

type Action = ((event: KeyboardEvent) => unknown) | false | undefined;

/** Runs the action that a key has, if any. Letters come in lower case, whatever Shift and Caps Lock make of them. */
export function useKeyDown(actionFor: (key: string, event: KeyboardEvent) => Action): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actionFor(event.key.length === 1 ? event.key.toLowerCase() : event.key, event);
    if (!action) return;
    event.preventDefault();
    action(event);
  });
  useEffect(() => {
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);
}

/** Single keys. They rest while a field or a dialog has the keyboard. */
export function useShortcuts(shortcuts: Record<string, Action>): void {
  const { overlay } = usePlace();
  useKeyDown((key, event) => {
    // Many layouts need AltGr, which Windows reports as Ctrl and Alt, for a bracket. None needs it for a letter.
    const command = event.metaKey || (event.altKey ? /^[a-z]$/.test(key) : event.ctrlKey);
    return !overlay && !command && !isTyping(event) && shortcuts[key];
  });
}

function isTyping({ target }: KeyboardEvent): boolean {
  return (
    target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select, [role=menu]") !== null
  );
}
