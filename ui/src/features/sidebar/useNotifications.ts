import { useEffect, useRef } from "react";
import { commands } from "../../backend";
import { callsFor, type Known } from "./calls";
import type { Queue } from "./useQueue";

/** Sends a system notification for each run that comes to need the user. */
export function useNotifications({ runs, listed }: Queue): void {
  const last = useRef<Known>({ listed: [], needs: new Map() });
  useEffect(() => {
    const { calls, known } = callsFor(last.current, runs, listed);
    last.current = known;
    // A desktop without a notification service is no fault to show each time: the sidebar has the same news.
    for (const { title, body } of calls) commands.notify(title, body).catch(console.warn);
  }, [runs, listed]);
}
