import { useEffect } from "react";
import { call, type RunId } from "../../backend";
import { hostOf, useHosts } from "../../backend/hosts";

/** Has a host send a run's details and its open transcript as they change, which saves the page a round trip. */
export function useFollowed({ root, name }: RunId): void {
  const isConnected = useHosts().some((host) => host.name === hostOf(root) && host.status === "connected");
  useEffect(() => {
    if (!isConnected) return;
    // The page still reads the run after each change, so a failure here costs only time.
    const follow = (is_on: boolean): void =>
      void call("follow_run", { folder: root, run: name, is_on }).catch(() => {});
    follow(true);
    return () => follow(false);
  }, [root, name, isConnected]);
}
