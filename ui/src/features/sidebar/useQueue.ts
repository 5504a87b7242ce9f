import { useQueries, useQuery } from "@tanstack/react-query";
import type { RepositoryInfo } from "../../backend";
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

export function useQueue(): Queue {
  const open = useQuery(repositoriesQuery());
  const repositories = open.data ?? [];
  const listings = useQueries({ queries: repositories.map(({ root }) => runsQuery(root)) });
  const reads = [
    { root: null, query: open },
    ...listings.map((query, index) => ({ root: repositories[index]?.root ?? null, query })),
  ];
  return {
    repositories,
    runs: toQueue(repositories.map((repository, index) => ({ repository, runs: listings[index]?.data ?? [] }))),
    listed: repositories.filter((_, index) => listings[index]?.data).map(({ root }) => root),
    loading: reads.some(({ query }) => query.isPending),
    failures: reads.flatMap(({ root, query }) =>
      query.error ? [{ root, error: query.error, retry: query.refetch }] : [],
    ),
  };
}
