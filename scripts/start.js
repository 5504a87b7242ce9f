// Installs what is missing, builds, and opens the window. `--release` optimizes, and other arguments go to the window.

import { buildAll, buildRelease, setUp } from "./lib/build.js";
import { built } from "./lib/paths.js";
import { buildPlugins } from "./lib/plugins.js";
import { main, run, ScriptError } from "./lib/run.js";

main(() => {
  const words = process.argv.slice(2);
  const profile = words.includes("--release") ? "release" : "debug";
  setUp();
  if (profile === "release") buildRelease();
  else buildAll();
  buildPlugins();
  const terminal = built("tripdeck", profile);
  console.log(`\nThe terminal program is ${terminal}`);
  if (profile === "debug") {
    console.log("This build is not optimized. For daily use, `npm start -- --release` makes one that is.");
  }
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new ScriptError(`There is no display to open the window on. Without one, try: ${terminal} rehearse`);
  }
  // npm moves to the project's root, and a relative folder means where the command was typed.
  run([built("tripdeck-desktop", profile), ...words.filter((word) => word !== "--release")], {
    cwd: process.env.INIT_CWD,
  });
});
