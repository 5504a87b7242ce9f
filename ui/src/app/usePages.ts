import { useEffect, useState } from "react";
import { notify } from "../components/notices";
import type { Pages } from "./Pages";

/** How long the pages wait for a list that is slow to read. */
const PATIENCE_MS = 400;

/** Loads the pages' code, which is most of the whole, once the list of runs is on screen. */
export function usePages(listed: boolean): typeof Pages | undefined {
  const [loaded, setLoaded] = useState<{ Pages: typeof Pages }>();
  useEffect(() => {
    const timer = setTimeout(() => import("./Pages").then(setLoaded, notify), listed ? 0 : PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [listed]);
  return loaded?.Pages;
}
