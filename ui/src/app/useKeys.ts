import { useEffect, useEffectEvent } from "react";
import { neighbour } from "../features/sidebar/queue";
import type { Queue } from "../features/sidebar/useQueue";
import { useMoves, usePlace } from "./navigation";
import { isTyping } from "./useShortcuts";

/** The keys that work everywhere. Single letters rest while a field or a dialog has the keyboard. */
export function useKeys(queue: Queue): void {
  const { run, tab, overlay } = usePlace();
  const { showRun, setOverlay } = useMoves();

  const actionFor = (event: KeyboardEvent): (() => void) | undefined => {
    const { key } = event;
    const command = event.ctrlKey || event.metaKey;
    if (command && key === "k" && overlay?.kind === "palette") return () => setOverlay(null);
    if (overlay) return;
    if (command && key === "k") return () => setOverlay({ kind: "palette" });
    if (command || event.altKey) return;
    if (isTyping(event)) return;

    if (key === "?") return () => setOverlay({ kind: "keys" });
    if (key === "o") return () => setOverlay({ kind: "open-repository" });
    if (key === "n") return () => setOverlay({ kind: "new-run" });
    const next = key === "j" || key === "k" ? neighbour(queue.runs, run, key === "j" ? 1 : -1) : undefined;
    return next && (() => showRun(next.id, tab));
  };

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });

  useEffect(() => {
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);
}
