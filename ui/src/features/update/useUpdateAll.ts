import type { UseMutationResult } from "@tanstack/react-query";
import { commands, type Updated } from "../../backend";
import { useAction } from "../../backend/useAction";
import { notify, tell } from "../../components/notices";

export function report(all: Updated[]): void {
  const lines = all.flatMap(({ run, bases, problem }) => {
    if (problem) notify(`${run} is not updated: ${problem}`);
    return problem ? [] : bases.length > 0 ? `${run} takes in ${bases.join(" and ")}.` : `${run} is up to date.`;
  });
  if (lines.length > 0 || all.length === 0) tell(lines.join("\n") || "There is no run to update.");
}

/** Updates every run of these repositories. */
export function useUpdateAll(): UseMutationResult<Updated[], unknown, string[]> {
  return useAction(async (roots: string[]) => (await Promise.all(roots.map(commands.updateAll))).flat(), {
    onDone: report,
  });
}
