// Installs what is missing, builds, and opens the window. Arguments go to the window.

import { buildAll, setUp } from "./lib/build.js";
import { built } from "./lib/paths.js";
import { buildPlugins } from "./lib/plugins.js";
import { main, run, ScriptError } from "./lib/run.js";

main(() => {
  setUp();
  buildAll();
  buildPlugins();
  console.log(`\nThe terminal program is ${built("tripdeck")}`);
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new ScriptError(`There is no display to open the window on. Without one, try: ${built("tripdeck")} rehearse`);
  }
  // npm moves to the project's root, and a relative folder means where the command was typed.
  run([built("tripdeck-desktop"), ...process.argv.slice(2)], { cwd: process.env.INIT_CWD });
});
