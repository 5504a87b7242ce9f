// Writes the files that are made from the source: the page's bindings, the command reference and the JSON Schema.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildAll, setUp } from "./lib/build.js";
import { built, ROOT } from "./lib/paths.js";
import { ask, main, run } from "./lib/run.js";

main(() => {
  setUp();
  buildAll();
  run([built("tripdeck-desktop"), "--write-bindings", "ui/src/bindings.ts"]);
  writeFileSync(join(ROOT, "docs/reference.md"), `${ask([built("tripdeck"), "generate", "reference"])}\n`);
  run(["cargo", "test", "--workspace", "--lib", "the_published_schema"], { env: { TRIPDECK_REWRITE: "1" } });
  run(["biome", "format", "--write", "docs"]);
});
