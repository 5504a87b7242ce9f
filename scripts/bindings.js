// Writes ui/src/bindings.ts from the window's commands and their Rust types.

import { buildAll, setUp } from "./lib/build.js";
import { built } from "./lib/paths.js";
import { main, run } from "./lib/run.js";

main(() => {
  setUp();
  buildAll();
  run([built("tripdeck-desktop"), "--write-bindings", "ui/src/bindings.ts"]);
});
