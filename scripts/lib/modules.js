import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { run } from "./run.js";

/**
 * Runs `npm ci` in a folder, unless its packages were installed from this very lock file.
 * @param {string} folder
 * @param {string} [node] The Node.js under which npm runs.
 * @returns {void}
 */
export function ensureModules(folder, node = process.execPath) {
  const lock = readFileSync(join(folder, "package-lock.json"));
  const digest = createHash("sha256").update(lock).digest("hex");
  const stamp = join(folder, "node_modules", ".installed-lock");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;

  run(["npm", "ci", "--include=dev"], { cwd: folder, env: { PATH: dirname(node) + delimiter + process.env.PATH } });
  writeFileSync(stamp, digest);
}
