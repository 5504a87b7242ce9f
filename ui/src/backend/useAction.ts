import { type UseMutationResult, useMutation, useQueryClient } from "@tanstack/react-query";
import { useMoves } from "../app/navigation";
import { notify } from "../components/notices";
import { refresh } from "./queries";

interface Options<Result> {
  onDone?: (result: Result) => unknown;
  /** Closes its dialog, or shows what it made. Left out if the person has gone elsewhere meanwhile. */
  move?: (result: Result) => void;
  /** The caller shows the error beside its form. Otherwise, or if the person has left, it appears as a notice. */
  inlineError?: boolean;
}

/** A command that changes something. It stays pending until the page shows its effect. */
export function useAction<Result, Input = void>(
  command: (input: Input) => Promise<Result>,
  { onDone, move, inlineError }: Options<Result> = {},
): UseMutationResult<Result, unknown, Input> {
  const client = useQueryClient();
  const { stay } = useMoves();
  return useMutation({
    onMutate: stay,
    mutationFn: (input: Input) => command(input),
    onSuccess: async (result, _, stayed) => {
      await Promise.all(["repositories", "repository", "worktrees"].map((key) => refresh(client, [key])));
      await onDone?.(result);
      if (stayed()) move?.(result);
    },
    onError: (error: unknown, _, stayed) => {
      if (!inlineError || !stayed?.()) notify(error);
    },
  });
}
