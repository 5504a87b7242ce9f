// Writes the first-party plugins to target/plugins/. `--tests` adds those that only the tests use.

import { buildPlugins, buildTestPlugins } from "./lib/plugins.js";
import { main } from "./lib/run.js";
import { requireCargo } from "./lib/system.js";

main(() => {
  requireCargo();
  buildPlugins();
  if (process.argv.includes("--tests")) buildTestPlugins();
});
