import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { commands, events } from "../backend";
import { coalesce } from "../backend/coalesce";
import { refresh, repositoryKey } from "../backend/queries";
import { notify } from "../components/notices";
import { useEnterRepository } from "../features/repositories/useEnterRepository";

/** Follows changes on disk, and enters a repository that was named on a command line. */
export function useBackendEvents(): { launching: boolean } {
  const client = useQueryClient();
  const { mutate: enter } = useEnterRepository();
  const { mutate: launch, isIdle, isPending } = useEnterRepository();
  useEffect(() => {
    const follow = coalesce((root) => refresh(client, repositoryKey(root)));
    const listeners = [
      events.changed.listen(({ payload }) => follow(payload.root)),
      events.opened.listen(({ payload }) => enter(async () => payload.repository)),
    ];
    // Entering reads everything again, so nothing that changed before the page listened is missed.
    launch(async () => {
      await Promise.all(listeners);
      return commands.launchRepository();
    });
    return () => {
      for (const listener of listeners) listener.then((stop) => stop()).catch(notify);
    };
  }, [client, enter, launch]);
  return { launching: isIdle || isPending };
}
