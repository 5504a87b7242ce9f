// Installs Tripdeck in each of the three ways, outside the checkout, and has each run a trip in an empty home folder.
// `cargo install --git` takes the last commit.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { setUp } from "./lib/build.js";
import { buildDeb } from "./lib/deb.js";
import { ROOT, TARGET } from "./lib/paths.js";
import { main, run } from "./lib/run.js";
import { ensureWasmRust } from "./lib/wasm.js";

main(() => {
  setUp({ windowTests: true });
  const folder = mkdtempSync(join(tmpdir(), "tripdeck-installed-"));
  const target = join(TARGET, "install");
  /** @type {(name: string, source: string[], cwd: string) => void} */
  const install = (name, source, cwd) => {
    // Dependencies are shared, but cargo would also take one source's crates for the other's.
    run(["cargo", "clean", "--workspace", "--target-dir", target]);
    // Unoptimized, since what is tested is that nothing is missing. Only then must the plugins be asked for.
    run(["cargo", "install", "--locked", "--debug", "--target-dir", target, "--root", join(folder, name), ...source], {
      cwd,
      env: { PATH: ensureWasmRust(), TRIPDECK_EMBED_PLUGINS: "1" },
    });
  };
  try {
    run(["dpkg-deb", "--extract", buildDeb(), join(folder, "deb")]);
    install("path", ["--path", "src-tauri/crates/cli"], ROOT);
    install("git", ["--git", pathToFileURL(ROOT).href, "tripdeck"], folder);
    run(["vitest", "run", "--root", "tests/window", "--mode", "installed"], { env: { TRIPDECK_INSTALLED: folder } });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
});
