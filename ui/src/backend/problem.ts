import type { Code, Problem } from ".";

/** What the page shows of a failure. */
export type Explanation = Pick<Problem, "message" | "hint">;

/** Commands throw a `Problem`; Tauri itself throws strings, and the page throws `Error`s. */
export function explain(thrown: unknown): Explanation {
  if (typeof thrown !== "object" || thrown === null || !("message" in thrown)) {
    return { message: String(thrown), hint: null };
  }
  return {
    message: String(thrown.message),
    hint: "hint" in thrown && typeof thrown.hint === "string" ? thrown.hint : null,
  };
}

export function hasCode(thrown: unknown, code: Code): boolean {
  return typeof thrown === "object" && thrown !== null && "code" in thrown && thrown.code === code;
}
