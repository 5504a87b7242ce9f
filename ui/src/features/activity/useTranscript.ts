import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Attempt, RunId } from "../../backend";
import { hostOf, useLostHost } from "../../backend/hosts";
import { timerFor } from "../../backend/queries";
import { type Transcript, transcriptQuery } from "../../backend/transcript";

const LIVE_MS = 500;

/** Reads page after page to the end, and then only what a running attempt adds. */
export function useTranscript(id: RunId, attempt: Attempt): UseQueryResult<Transcript> {
  const running = attempt.state === "running";
  const isLost = useLostHost(hostOf(id.root)) !== undefined;
  const query = useQuery({
    ...transcriptQuery(id, attempt),
    refetchInterval: ({ state }) =>
      state.data?.more && !state.error && !isLost ? 1 : timerFor(id.root, running && LIVE_MS),
  });

  // An attempt's last words may come after the last tick of the timer.
  const { refetch } = query;
  useEffect(() => {
    if (!running) refetch();
  }, [running, refetch]);
  return query;
}
