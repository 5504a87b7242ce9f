// Takes 20 runs at once, and a backlog of 30 tasks, to their end with random kills and agent faults. Argument: a seed.

import { buildAll, setUp } from "./lib/build.js";
import { main, run } from "./lib/run.js";

main(() => {
  setUp();
  buildAll();
  const env = { TRIPDECK_SCRIPT_NODE: process.execPath, TRIPDECK_SEED: process.argv[2] ?? "1" };
  run(["cargo", "test", "--workspace", "--test", "cli", "--", "--ignored", "--nocapture", "storm::", "soak::"], {
    env,
  });
});
