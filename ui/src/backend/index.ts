/** The page's only way to Rust. Biome refuses an import of the bindings anywhere else. */

import { listen } from "@tauri-apps/api/event";

export type * from "../bindings";
export { commands, events } from "../bindings";

/** Identifies a run among all open repositories. */
export interface RunId {
  root: string;
  name: string;
}

/** Files that are dropped on the window. A web page's own drop event would not tell their paths. */
export const drops = {
  listen: (onDrop: (paths: string[]) => void): Promise<() => void> =>
    listen<{ paths: string[] }>("tauri://drag-drop", ({ payload }) => onDrop(payload.paths)),
};
