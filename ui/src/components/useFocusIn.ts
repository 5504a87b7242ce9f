import { useSyncExternalStore } from "react";

function subscribe(listener: () => void): () => void {
  const ending = new AbortController();
  for (const type of ["focusin", "focusout"]) document.addEventListener(type, listener, { signal: ending.signal });
  return () => ending.abort();
}

/** Whether an element that matches the selector has the keyboard. */
export function useFocusIn(selector: string): boolean {
  return useSyncExternalStore(subscribe, () => document.activeElement?.matches(selector) ?? false);
}
