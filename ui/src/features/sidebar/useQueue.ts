import { type UseQueryResult, useQueries, useQuery } from "@tanstack/react-query";
import { useCallback, useMemo } from "react";
import type { RepositoryInfo, RunSummary } from "../../backend";
import { hasCode } from "../../backend/problem";
import { repositoriesQuery, runsQuery } from "../../backend/queries";
import { type QueuedRun, toQueue } from "./queue";

export interface Queue {
  repositories: RepositoryInfo[];
  runs: QueuedRun[];
  /** The roots of the repositories whose runs have been read. */
  listed: string[];
  loading: boolean;
  /** What could not be read: the list of repositories (no root) or the runs of one. */
  failures: { root: string | null; error: unknown; retry(): unknown }[];
}

const NONE: RepositoryInfo[] = [];

export function useQueue(): Queue {
  const { data: repositories = NONE, isPending, error, refetch } = useQuery(repositoriesQuery());
  // It runs again only when a listing changes, and not at every move in the window. React Query compares arrays and
  // plain objects place by place, and would copy each run that has moved. It leaves a map as it is.
  const combine = useCallback(
    (listings: UseQueryResult<RunSummary[]>[]) =>
      new Map(
        listings.map(({ data, isPending, error, refetch }, index) => [
          repositories[index]?.root,
          // Nothing can be done with the runs of a repository that is gone.
          { data: hasCode(error, "not-a-repository") ? undefined : data, isPending, error, refetch },
        ]),
      ),
    [repositories],
  );
  const listings = useQueries({ queries: repositories.map(({ root }) => runsQuery(root)), combine });

  return useMemo(() => {
    const reads = repositories.map((repository) => ({ repository, read: listings.get(repository.root) }));
    return {
      repositories,
      runs: toQueue(reads.map(({ repository, read }) => ({ repository, runs: read?.data ?? [] }))),
      listed: reads.filter(({ read }) => read?.data).map(({ repository }) => repository.root),
      loading: isPending || reads.some(({ read }) => read?.isPending),
      failures: [
        ...(error ? [{ root: null, error, retry: refetch }] : []),
        ...reads.flatMap(({ repository: { root }, read }) =>
          read?.error ? [{ root, error: read.error, retry: read.refetch }] : [],
        ),
      ],
    };
  }, [repositories, listings, isPending, error, refetch]);
}
