// Measures the plugin host, the runner, and the real window as `npm start` builds it. Run it on a quiet machine.
// `--plugins` and `--runner` measure only those; any other arguments go to Vitest and measure only the window.

import { buildAll, setUp } from "./lib/build.js";
import { measurePlugins } from "./lib/plugin-speed.js";
import { buildPlugins } from "./lib/plugins.js";
import { main, run } from "./lib/run.js";
import { measureRunner } from "./lib/runner-speed.js";

main(() => {
  const args = process.argv.slice(2);
  const onlyPlugins = args.includes("--plugins");
  const onlyRunner = args.includes("--runner");
  setUp({ windowTests: !onlyPlugins && !onlyRunner });
  buildAll();
  buildPlugins();
  if (onlyPlugins || args.length === 0) measurePlugins();
  if (onlyRunner || args.length === 0) measureRunner();
  if (!onlyPlugins && !onlyRunner)
    run(["vitest", "run", "--root", "tests/bench", "--disable-console-intercept", ...args]);
});
