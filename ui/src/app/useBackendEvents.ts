import { useEffect } from "react";
import { call, commands, type EngineEvent, events } from "../backend";
import { notify } from "../components/notices";
import { useEnterRepository } from "../features/repositories/useEnterRepository";

/** Passes the engine's events on, and enters a repository that was named on a command line. */
export function useBackendEvents(onEvent: (event: EngineEvent) => void): { launching: boolean } {
  const { mutate: enter } = useEnterRepository();
  const { mutate: launch, isIdle, isPending } = useEnterRepository();
  useEffect(() => {
    const listeners = [
      events.fromEngine.listen(({ payload }) => onEvent(payload)),
      events.handedOver.listen(({ payload: { folder } }) => enter(() => call("open_repository", { folder }))),
    ];
    // Entering reads everything again, so nothing that changed before the page listened is missed.
    launch(async () => {
      await Promise.all(listeners);
      const folder = await commands.launchFolder();
      return folder === null ? null : call("open_repository", { folder });
    });
    return () => {
      for (const listener of listeners) listener.then((stop) => stop()).catch(notify);
    };
  }, [onEvent, enter, launch]);
  return { launching: isIdle || isPending };
}
