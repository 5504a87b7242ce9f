import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildRelease } from "./build.js";
import { built, ROOT, TARGET } from "./paths.js";
import { buildPlugins } from "./plugins.js";
import { run } from "./run.js";

/** Where each thing that `tripdeck generate` prints is installed. */
const GENERATED = {
  "/usr/share/bash-completion/completions/tripdeck": ["completions", "bash"],
  "/usr/share/zsh/vendor-completions/_tripdeck": ["completions", "zsh"],
  "/usr/share/fish/vendor_completions.d/tripdeck.fish": ["completions", "fish"],
  "/usr/share/man/man1/tripdeck.1.gz": ["man"],
};

/**
 * Builds the Debian package.
 * @returns {string} Its path.
 */
export function buildDeb() {
  buildRelease();
  buildPlugins();
  const [program, stage, output] = [
    built("tripdeck", "release"),
    join(TARGET, "release/generated"),
    join(TARGET, "release/bundle/deb"),
  ];
  /** @type {Record<string, string>} */
  const files = {
    "/usr/bin/tripdeck": program,
    "/usr/lib/tripdeck/plugins": join(TARGET, "plugins"),
    "/usr/share/doc/tripdeck/copyright": join(ROOT, "LICENSE"),
    "/usr/share/tripdeck/apparmor-profile": join(ROOT, "src-tauri/linux/apparmor-profile"),
    "/usr/share/tripdeck/tripdeck.schema.json": join(ROOT, "docs/tripdeck.schema.json"),
  };
  mkdirSync(stage, { recursive: true });
  for (const [path, words] of Object.entries(GENERATED)) {
    const text = execFileSync(program, ["generate", ...words]);
    files[path] = join(stage, words.join("-"));
    writeFileSync(files[path], path.endsWith(".gz") ? gzipSync(text) : text);
  }
  rmSync(output, { recursive: true, force: true });
  run(["tauri", "bundle", "--bundles", "deb", "--config", JSON.stringify({ bundle: { linux: { deb: { files } } } })]);
  return join(output, readdirSync(output).find((name) => name.endsWith(".deb")) ?? "");
}
