// Measures the plugin host and the runner as they are released, and the real window as `npm start` builds it.
// Run it on a quiet machine. `--plugins`, `--runner`, `--memory` and `--window` measure only those.

import { buildAll, setUp } from "./lib/build.js";
import { measurePlugins } from "./lib/plugin-speed.js";
import { buildPlugins } from "./lib/plugins.js";
import { main, run, ScriptError } from "./lib/run.js";
import { measureMemory } from "./lib/runner-memory.js";
import { measureRunner } from "./lib/runner-speed.js";

/** @type {Record<string, () => void>} */
const PARTS = {
  "--plugins": () => {
    buildPlugins();
    measurePlugins();
  },
  "--runner": measureRunner,
  "--memory": measureMemory,
  "--window": () => {
    buildAll();
    run(["vitest", "run", "--root", "tests/bench", "--disable-console-intercept"]);
  },
};

main(() => {
  const known = Object.keys(PARTS);
  const wanted = process.argv.length > 2 ? process.argv.slice(2) : known;
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown) throw new ScriptError(`There is no benchmark ${unknown}. Choose from: ${known.join(" ")}`);
  setUp({ windowTests: wanted.includes("--window") });
  if (wanted.some((name) => name !== "--window")) run(["cargo", "build", "--release", "--package", "tripdeck"]);
  for (const name of wanted) PARTS[name]?.();
});
