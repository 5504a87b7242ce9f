import { useSyncExternalStore } from "react";
import { type Explanation, explain, hasCode } from "../backend/problem";

type Notice = Explanation & { isNews?: true };

const NEWS_MS = 8_000;

let notices: Notice[] = [];
const listeners = new Set<() => void>();

function publish(next: Notice[]): void {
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
  if (hasCode(error, "cancelled")) tell(problem.message);
  else publish([...notices.filter(({ message }) => message !== problem.message), problem]);
}

/** Says what an action came to, where nothing else on the page would show it: for a moment, unless it `stays`. */
export function tell(message: string, { stays = false } = {}): void {
  const news: Notice = { ...explain(message), isNews: true };
  publish([...notices.filter(({ isNews }) => !isNews), news]);
  if (!stays) setTimeout(() => dismiss(news), NEWS_MS);
}

export function dismiss(problem: Notice): void {
  publish(notices.filter((other) => other !== problem));
}

export function useNotices(): Notice[] {
  return useSyncExternalStore(subscribe, () => notices);
}
