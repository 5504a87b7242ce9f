import { useMemo, useSyncExternalStore } from "react";

const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function parse<Value>(text: string | null): Value | null {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}

/** For code that runs later than the drawing that it was made in. */
export function readStored<Value>(key: string): Value | null {
  return parse(localStorage.getItem(key));
}

function announce(): void {
  for (const listener of listeners) listener();
}

export function forgetStored(isForgotten: (key: string) => boolean): void {
  for (const key of Object.keys(localStorage).filter(isForgotten)) localStorage.removeItem(key);
  announce();
}

/** State that every view shares and that outlasts the window. `null` forgets it. */
export function useStored<Value>(key: string): [Value | null, (value: Value | null) => void] {
  const text = useSyncExternalStore(subscribe, () => localStorage.getItem(key));
  const store = (value: Value | null): void => {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    announce();
  };
  return [useMemo(() => parse<Value>(text), [text]), store];
}
