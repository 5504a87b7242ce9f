// Builds the Debian package: the window, the CLI, the first-party plugins, completions and the man page.

import { setUp } from "./lib/build.js";
import { buildDeb } from "./lib/deb.js";
import { main } from "./lib/run.js";

main(() => {
  setUp();
  console.log(`\nInstall it with: sudo apt install ${buildDeb()}`);
});
