import type { Action, RunDetail } from "../backend";

/** Whether the engine would take this action now. */
export function allows({ actions }: RunDetail, action: Action): boolean {
  return actions.some((it) => it.action === action && it.refusal === null);
}

/** Why it would not. */
export function refusalOf({ actions }: RunDetail, action: Action): string | undefined {
  return actions.find((it) => it.action === action)?.refusal ?? undefined;
}
