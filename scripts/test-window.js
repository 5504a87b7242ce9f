// Builds, then runs only the tests of the real window. Arguments go to Vitest.

import { buildAll, setUp } from "./lib/build.js";
import { buildPlugins, buildTestPlugins } from "./lib/plugins.js";
import { main, run } from "./lib/run.js";

main(() => {
  setUp({ windowTests: true });
  buildAll();
  buildPlugins();
  buildTestPlugins();
  run(["vitest", "run", "--root", "tests/window", ...process.argv.slice(2)]);
});
