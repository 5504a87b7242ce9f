import { QueryClient, type QueryKey, queryOptions } from "@tanstack/react-query";
import { commands, type RunId } from ".";

/** Change events keep the page current. These timers catch what the file watcher missed. */
export const NET_MS = 30_000;
const RUNNING_NET_MS = 2_000;
/** A view that appears within this of a read takes it as it is. A change event outdates it at any age. */
const FRESH_MS = 2_000;

export function createClient(): QueryClient {
  // Every call is local, so being offline must not hold one back, and a failure is not a network blip.
  return new QueryClient({
    defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  });
}

/** Reads again. A first read that is under way cannot be restarted and may predate the change, so one more follows. */
export async function refresh(client: QueryClient, queryKey: QueryKey): Promise<void> {
  const early = client.isFetching({ queryKey, predicate: ({ state }) => state.data === undefined }) > 0;
  await client.invalidateQueries({ queryKey });
  if (early) await client.invalidateQueries({ queryKey });
}

/** The prefix of every key whose data a change in this repository may outdate. */
export const repositoryKey = (root: string) => ["repository", root] as const;

export const repositoriesQuery = () =>
  queryOptions({ queryKey: ["repositories"], queryFn: () => commands.repositories(), staleTime: FRESH_MS });

export const diagnosisQuery = (root: string | null) =>
  queryOptions({ queryKey: ["diagnosis", root], queryFn: () => commands.diagnose(root, false) });

export const previewQuery = (root: string) =>
  queryOptions({ queryKey: ["preview", root], queryFn: () => commands.previewStart(root), gcTime: 0 });

export const runsQuery = (root: string) =>
  queryOptions({
    queryKey: [...repositoryKey(root), "runs"],
    queryFn: () => commands.listRuns(root),
    staleTime: FRESH_MS,
    refetchInterval: ({ state }) => (state.data?.some((run) => run.status === "running") ? RUNNING_NET_MS : NET_MS),
  });

/** Reads the runs of every open repository ahead of the views, which report what fails. */
export async function readQueue(client: QueryClient): Promise<void> {
  const { queryKey } = repositoriesQuery();
  const listings = await commands.firstListings().catch(() => null);
  // Views that could wait no longer read for themselves, and what they get is newer.
  if (!listings || client.getQueryState(queryKey)) return;
  const repositories = listings.map(({ repository }) => repository);
  client.setQueryData(queryKey, repositories);
  const reads = listings.map(({ repository: { root }, runs }) =>
    runs ? client.setQueryData(runsQuery(root).queryKey, runs) : client.prefetchQuery(runsQuery(root)),
  );
  await Promise.all(reads);
}

export const detailQuery = ({ root, name }: RunId) =>
  queryOptions({
    queryKey: [...repositoryKey(root), "run", name],
    queryFn: () => commands.runDetail(root, name),
    refetchInterval: ({ state }) => (state.data?.summary.status === "running" ? RUNNING_NET_MS : NET_MS),
  });

export const proposalQuery = ({ root, name }: RunId) =>
  queryOptions({
    queryKey: [...repositoryKey(root), "proposal", name],
    queryFn: () => commands.proposal(root, name),
    // A runner lets go of its lock a moment after it is done, and no file tells of that.
    refetchInterval: ({ state }) => (state.data?.obstacle ? RUNNING_NET_MS : false),
    gcTime: 0,
  });

export const settingsQuery = (root: string, isOwn = false) =>
  queryOptions({
    queryKey: [...repositoryKey(root), "settings", isOwn],
    queryFn: () => (isOwn ? commands.personalSettings() : commands.settings(root)),
    gcTime: 0,
  });

export const pluginsQuery = (root: string) =>
  queryOptions({ queryKey: [...repositoryKey(root), "plugins"], queryFn: () => commands.plugins(root), gcTime: 0 });

/** It measures every worktree, so it follows the person's own actions and not each change on disk. */
export const worktreesQuery = (root: string) =>
  queryOptions({ queryKey: ["worktrees", root], queryFn: () => commands.worktrees(root), refetchOnWindowFocus: false });
