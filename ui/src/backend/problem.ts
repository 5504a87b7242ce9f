import type { Code, Problem, RunAddress } from ".";

/** What the page shows of a failure. */
export interface Explanation extends Pick<Problem, "message" | "hint" | "suggestions"> {
  /** What the request that failed was about. */
  about: Partial<RunAddress>;
}

/** The engine throws a `Problem`; Tauri itself throws strings, and the page throws `Error`s. */
export function explain(thrown: unknown): Explanation {
  if (typeof thrown !== "object" || thrown === null || !("message" in thrown)) {
    return { message: String(thrown), hint: null, suggestions: [], about: {} };
  }
  const { message, hint = null, suggestions = [], about = {} } = thrown as Partial<Explanation>;
  return { message: String(message), hint, suggestions, about };
}

export function hasCode(thrown: unknown, code: Code): boolean {
  return typeof thrown === "object" && thrown !== null && "code" in thrown && thrown.code === code;
}
