import { queryOptions, useQueries } from "@tanstack/react-query";
import { addressOf, call, type RunId } from "../../backend";
import { isRemote } from "../../backend/hosts";
import type { Queue } from "../sidebar/useQueue";

const POLL_MS = 180_000;

/** What it reads is stored with the run, and so reaches the page like any other change. */
export const pullRequestQuery = (id: RunId) =>
  queryOptions({
    queryKey: ["pull request", id],
    queryFn: () => call("read_pull_request", addressOf(id)),
    staleTime: 30_000,
  });

/** Keeps reading every open pull request, also while the window is in the background. A host reads its own. */
export function usePullRequests({ runs }: Queue): void {
  const open = runs.filter(
    ({ id, summary }) => !isRemote(id.root) && summary.status === "done" && summary.pull_request && !summary.merged,
  );
  useQueries({
    queries: open.map(({ id }) => ({
      ...pullRequestQuery(id),
      refetchInterval: POLL_MS,
      refetchIntervalInBackground: true,
    })),
  });
}
