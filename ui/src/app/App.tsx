import "./app.css";
import { useIsMutating, useQueryClient } from "@tanstack/react-query";
import { useDeferredValue, useMemo } from "react";
import { follow } from "../backend/follow";
import { Boundary } from "../components/Boundary";
import { NoticeList } from "../components/NoticeList";
import { usePullRequests } from "../features/remarks/usePullRequests";
import { Sidebar } from "../features/sidebar/Sidebar";
import { useNotifications } from "../features/sidebar/useNotifications";
import { useQueue } from "../features/sidebar/useQueue";
import { useBackendEvents } from "./useBackendEvents";
import { useFreshRuns } from "./useFreshRuns";
import { useKeys } from "./useKeys";
import { usePages } from "./usePages";
import { useSafetyNet } from "./useSafetyNet";

export function App() {
  const queue = useQueue();
  // A long list is taken in during one frame, and drawn in the next.
  const drawn = useDeferredValue(queue);
  const Pages = usePages(queue.runs.length > 0 || !queue.loading);
  const busy = useIsMutating() > 0 || !Pages || drawn !== queue;
  const client = useQueryClient();
  const onEvent = useMemo(() => follow(client), [client]);
  const { launching } = useBackendEvents(onEvent);
  useSafetyNet(queue, onEvent);
  useFreshRuns(queue.runs);
  useKeys(queue);
  useNotifications(queue);
  usePullRequests(queue);
  return (
    <div className="app" data-busy={busy}>
      <Boundary name="The list of runs">
        <Sidebar queue={drawn} />
      </Boundary>
      <main>{Pages && <Pages queue={queue} launching={launching} />}</main>
      <NoticeList />
    </div>
  );
}
