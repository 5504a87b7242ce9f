import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Tools that only development needs, shared by every clone. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tripdeck-dev");

/** Where Cargo builds. */
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR || "target");

export const TAURI_DRIVER = join(CACHE, "tauri-driver", "bin", "tauri-driver");

/**
 * Where a build of one of the workspace's programs lies.
 * @param {"tripdeck" | "tripdeck-desktop" | "examples/empty-window"} name
 * @param {"debug" | "release"} [profile]
 * @returns {string}
 */
export function built(name, profile = process.env.TRIPDECK_PROFILE === "release" ? "release" : "debug") {
  const suffix = process.platform === "win32" ? ".exe" : "";
  return join(TARGET, profile, name + suffix);
}
