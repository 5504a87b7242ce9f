import { useQueries } from "@tanstack/react-query";
import type { QueueEntry, RepositoryInfo } from "../../backend";
import { backlogQuery, conflictsQuery } from "../../backend/queries";
import { runKey } from "../sidebar/queue";
import type { Queue } from "../sidebar/useQueue";

/** What the merge queues and the other finished runs have in store for a run. */
export interface Landing {
  entry?: QueueEntry;
  /** The finished runs that it would conflict with. */
  rivals: string[];
}

/** By a run's key. Also names the repositories with tasks that have no run yet. */
export function useLanding({ repositories, runs }: Queue): {
  landings: Map<string, Landing>;
  waiting: { repository: RepositoryInfo; tasks: number }[];
} {
  const backlogs = useQueries({ queries: repositories.map(({ root }) => backlogQuery(root)) });
  const finished = (root: string): string[] =>
    runs
      .filter(({ id, summary }) => id.root === root && summary.needs === "merge")
      .map(({ id }) => id.name)
      .sort();
  const conflicts = useQueries({ queries: repositories.map(({ root }) => conflictsQuery(root, finished(root))) });

  const landings = new Map<string, Landing>();
  const landingOf = (root: string, name: string): Landing => {
    const landing = landings.get(runKey({ root, name })) ?? { rivals: [] };
    landings.set(runKey({ root, name }), landing);
    return landing;
  };
  const waiting = repositories.map((repository, index) => {
    const { root } = repository;
    const { queue = [], tasks = [] } = backlogs[index]?.data ?? {};
    for (const entry of queue) landingOf(root, entry.run).entry = entry;
    for (const {
      runs: [one, other],
    } of conflicts[index]?.data ?? []) {
      landingOf(root, one).rivals.push(other);
      landingOf(root, other).rivals.push(one);
    }
    return { repository, tasks: tasks.filter(({ has_run, state }) => !has_run && state !== "merged").length };
  });
  return { landings, waiting: waiting.filter(({ tasks }) => tasks > 0) };
}
