import "./app.css";
import { useIsMutating } from "@tanstack/react-query";
import { Boundary } from "../components/Boundary";
import { NoticeList } from "../components/NoticeList";
import { RemoveDialog } from "../features/finish/RemoveDialog";
import { NewRunDialog } from "../features/new-run/NewRunDialog";
import { KeysDialog } from "../features/palette/KeysDialog";
import { Palette } from "../features/palette/Palette";
import { usePullRequests } from "../features/remarks/usePullRequests";
import { OpenRepositoryDialog } from "../features/repositories/OpenRepository";
import { RepositoryPage } from "../features/repositories/RepositoryPage";
import { RunPage } from "../features/run/RunPage";
import { runKey } from "../features/sidebar/queue";
import { Sidebar } from "../features/sidebar/Sidebar";
import { useNotifications } from "../features/sidebar/useNotifications";
import { useQueue } from "../features/sidebar/useQueue";
import { StartPage } from "../features/start/StartPage";
import { usePlace } from "./navigation";
import { useBackendEvents } from "./useBackendEvents";
import { useKeys } from "./useKeys";

export function App() {
  const { root, run, page, overlay } = usePlace();
  const queue = useQueue();
  const busy = useIsMutating() > 0;
  useBackendEvents();
  useKeys(queue);
  useNotifications(queue);
  usePullRequests(queue);
  const repository = queue.repositories.find((it) => it.root === root);
  return (
    <div className="app" data-busy={busy}>
      <Boundary name="The list of runs">
        <Sidebar queue={queue} />
      </Boundary>
      <main>
        <Boundary name="This page" key={run ? runKey(run) : page ? root : "start"}>
          {run ? (
            <RunPage id={run} />
          ) : page && repository ? (
            <RepositoryPage repository={repository} page={page} />
          ) : (
            <StartPage repositories={queue.repositories} />
          )}
        </Boundary>
      </main>
      {overlay?.kind === "palette" && <Palette queue={queue} />}
      {overlay?.kind === "new-run" && <NewRunDialog repositories={queue.repositories} />}
      {overlay?.kind === "open-repository" && <OpenRepositoryDialog />}
      {overlay?.kind === "remove" && <RemoveDialog id={overlay.run} />}
      {overlay?.kind === "keys" && <KeysDialog />}
      <NoticeList />
    </div>
  );
}
