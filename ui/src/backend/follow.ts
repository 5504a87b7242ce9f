import type { QueryClient } from "@tanstack/react-query";
import type { EngineEvent, RunId } from ".";
import { coalesce } from "./coalesce";
import { reportStep } from "./progress";
import { backlogKey, detailQuery, patchList, refresh, refreshListedRun, repositoryKey, runQueriesKey } from "./queries";
import { addToTranscript } from "./transcript";

/** For more runs than this, one listing is quicker than a request for each. */
const MOST_PATCHES = 50;

/** Returns the function that brings the page up to date with an event. */
export function follow(client: QueryClient): (event: EngineEvent) => void {
  const readRepository = coalesce((root: string) => refresh(client, repositoryKey(root)));
  // Apart, so that a run's row does not wait for its diff.
  const readRow = coalesce((id: RunId) => refreshListedRun(client, id));
  const readViews = coalesce((id: RunId) => refresh(client, runQueriesKey(id)));

  const readBacklog = coalesce((root: string) => refresh(client, backlogKey(root)));

  return (event) => {
    // A run's page shows every refusal, whoever made the request.
    if (event.kind === "queued") return;

    const { root } = event;
    if (event.kind === "step" || event.kind === "progress") {
      reportStep({ run: { root, name: event.run }, text: event.text });
    } else if (event.kind === "listed") {
      void patchList(client, { root, name: event.run }, async () => event.summary);
    } else if (event.kind === "detailed") {
      const { queryKey } = detailQuery({ root, name: event.run });
      // A read that is under way may answer with something older.
      if (client.isFetching({ queryKey }) === 0) client.setQueryData(queryKey, event.detail);
    } else if (event.kind === "transcribed") {
      addToTranscript(client, { root, name: event.run }, event.addition);
    } else if (event.kind === "backlog-changed") {
      void readBacklog(root);
    } else if (event.kind === "list-changed" || event.runs.length > MOST_PATCHES) {
      void readRepository(root);
    } else {
      void readBacklog(root);
      for (const name of event.runs) {
        void readRow({ root, name });
        void readViews({ root, name });
      }
    }
  };
}
