import { useQueryClient } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import type { RepositoryInfo } from "../../backend";
import { NET_MS, runsQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";

type Opening = () => Promise<RepositoryInfo | null>;

/** Opens a repository, and shows Home, or the start page if the repository has no runs. */
export function useEnterRepository({ inlineError, onDone }: { inlineError?: boolean; onDone?(): void } = {}) {
  const client = useQueryClient();
  const { showHome, showStart } = useMoves();
  return useAction((open: Opening) => open(), {
    inlineError,
    onDone: async (repository) => {
      // The sidebar reads it too, and reports a listing that fails.
      if (repository) await client.prefetchQuery({ ...runsQuery(repository.root), staleTime: NET_MS });
      onDone?.();
    },
    move: (repository) => {
      if (!repository) return;
      const runs = client.getQueryData(runsQuery(repository.root).queryKey) ?? [];
      if (runs.length > 0) showHome(repository.root);
      else showStart(repository.root);
    },
  });
}
