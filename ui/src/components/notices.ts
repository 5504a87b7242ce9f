import { useSyncExternalStore } from "react";
import { type Explanation, explain } from "../backend/problem";

let notices: Explanation[] = [];
const listeners = new Set<() => void>();

function publish(next: Explanation[]): void {
  notices = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Shows a failure that has no form or panel of its own, until it is dismissed. */
export function notify(error: unknown): void {
  const problem = explain(error);
  publish([...notices.filter(({ message }) => message !== problem.message), problem]);
}

export function dismiss(problem: Explanation): void {
  publish(notices.filter((other) => other !== problem));
}

export function useNotices(): Explanation[] {
  return useSyncExternalStore(subscribe, () => notices);
}
