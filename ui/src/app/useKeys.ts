import { neighbour } from "../features/sidebar/queue";
import type { Queue } from "../features/sidebar/useQueue";
import { useMoves, usePlace } from "./navigation";
import { useKeyDown, useShortcuts } from "./useShortcuts";

/** The keys that work everywhere. */
export function useKeys({ runs }: Pick<Queue, "runs">): void {
  const { run, tab, overlay } = usePlace();
  const { showHome, showRun, setOverlay } = useMoves();
  const showNeighbour = (step: 1 | -1): void => {
    const next = neighbour(runs, run, step);
    if (next) showRun(next.id, tab);
  };
  useShortcuts({
    "?": () => setOverlay({ kind: "keys" }),
    o: () => setOverlay({ kind: "open-repository" }),
    n: () => setOverlay({ kind: "new-run" }),
    g: () => showHome(),
    j: () => showNeighbour(1),
    k: () => showNeighbour(-1),
  });
  useKeyDown((key, { ctrlKey, metaKey }) => {
    if (key !== "k" || !(ctrlKey || metaKey)) return;
    return overlay ? overlay.kind === "palette" && (() => setOverlay(null)) : () => setOverlay({ kind: "palette" });
  });
}
