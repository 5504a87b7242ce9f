import { type QueryClient, type UseMutationResult, useMutation, useQueryClient } from "@tanstack/react-query";
import { useMoves } from "../app/navigation";
import { notify } from "../components/notices";
import type { RunId } from ".";
import { refresh, refreshListedRun, runQueriesKey } from "./queries";

interface Options<Result> {
  /** The run that it changes. Only that is read again, and its header shows the progress. */
  run?: RunId;
  onDone?: (result: Result) => unknown;
  /** Closes its dialog, or shows what it made. Left out if the user has gone elsewhere meanwhile. */
  move?: (result: Result) => void;
  /** The caller shows the error beside its form. Otherwise, or if the user has left, it appears as a notice. */
  inlineError?: boolean;
}

function readEffects(client: QueryClient, run: RunId | undefined): Promise<unknown> {
  const reads = run
    ? [refreshListedRun(client, run), refresh(client, runQueriesKey(run))]
    : [refresh(client, ["repositories"]), refresh(client, ["repository"])];
  return Promise.all([...reads, refresh(client, ["worktrees"])]);
}

/** A command that changes something. It stays pending until the page shows its effect. */
export function useAction<Result, Input = void>(
  command: (input: Input) => Promise<Result>,
  { run, onDone, move, inlineError }: Options<Result> = {},
): UseMutationResult<Result, unknown, Input> {
  const client = useQueryClient();
  const { stay } = useMoves();
  return useMutation({
    mutationKey: run && runQueriesKey(run),
    onMutate: stay,
    mutationFn: (input: Input) => command(input),
    onSuccess: async (result, _, stayed) => {
      await readEffects(client, run);
      await onDone?.(result);
      if (stayed()) move?.(result);
    },
    onError: (error: unknown, _, stayed) => {
      if (!inlineError || !stayed?.()) notify(error);
    },
  });
}
