import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";

/** A project with no `tripdeck.toml` is opened, and the user has its checks tried and saved. */
export async function tryFirstChecks(
  window: AppWindow,
  home: Home,
  visit: (view: string) => Promise<void>,
): Promise<void> {
  const root = home.repository("garden", {
    ".gitignore": "node_modules\npackage-lock.json\n",
    ".npmrc": "offline=true\n",
    "package.json": JSON.stringify({ scripts: { lint: "weed-out", test: "true" } }),
  });
  rmSync(join(root, "tripdeck.toml"));
  await window.openRepository(root);
  await window.sees("npm run lint", ".first-checks");
  await visit("first-checks");

  await window.press("Try them and save");
  await window.sees("needs weed-out, which is not installed", ".first-checks");
  await window.sees(/tripdeck\.toml\s+is valid/);
  await visit("tried-checks");
  const written = readFileSync(join(root, "tripdeck.toml"), "utf8");
  expect(written).toContain('\n# lint = "npm run lint"\ntest = "npm run test"\n');
}
