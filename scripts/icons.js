// Renders src-tauri/icons/icon.svg in the desktop's sizes. Tauri writes phone icons too, which are left behind.

import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureModules } from "./lib/modules.js";
import { ROOT } from "./lib/paths.js";
import { main, run } from "./lib/run.js";

const ICONS = join(ROOT, "src-tauri/icons");
const DESKTOP = ["32x32.png", "128x128.png", "128x128@2x.png", "icon.png", "icon.ico", "icon.icns"];

main(() => {
  ensureModules(ROOT);
  const scratch = mkdtempSync(join(tmpdir(), "tripdeck-icons-"));
  try {
    run(["tauri", "icon", join(ICONS, "icon.svg"), "--output", scratch]);
    for (const name of DESKTOP) copyFileSync(join(scratch, name), join(ICONS, name));
  } finally {
    rmSync(scratch, { recursive: true });
  }
});
