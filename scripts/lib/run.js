import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { ROOT } from "./paths.js";

/** A failure whose message is all that the reader needs. */
export class ScriptError extends Error {}

/**
 * Runs a script's body, and prints an expected failure without a stack.
 * @param {() => void} body
 * @returns {void}
 */
export function main(body) {
  try {
    body();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\nerror: ${error.message}`);
    process.exitCode = 1;
  }
}

/**
 * Shows a command, runs it in the project's root, and throws unless it succeeds.
 * @param {string[]} command
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 * @returns {void}
 */
export function run([program = "", ...args], { cwd = ROOT, env = {} } = {}) {
  const line = [program, ...args].join(" ");
  console.log(`\n> ${line}`);
  const PATH = [join(ROOT, "node_modules", ".bin"), env.PATH ?? process.env.PATH].join(delimiter);
  const { error, status, signal } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env, PATH },
    stdio: "inherit",
  });
  if (error) throw new ScriptError(`\`${program}\` could not be started: ${error.message}`);
  if (status !== 0) throw new ScriptError(`\`${line}\` ended with ${signal ?? `exit code ${status}`}.`);
}

/**
 * What a command prints, or `null` if it is missing or fails.
 * @param {string[]} command
 * @returns {string | null}
 */
export function ask([program = "", ...args]) {
  const { status, stdout } = spawnSync(program, args, { cwd: ROOT, encoding: "utf8" });
  return status === 0 ? stdout.trim() : null;
}
