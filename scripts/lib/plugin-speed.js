import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ratio } from "./figures.js";
import { built, ROOT, TARGET } from "./paths.js";
import { cargo } from "./plugins.js";
import { ask, run, ScriptError } from "./run.js";

const LARGE = 10 * 1024 * 1024;

/** @returns {string} This project's own sources over and over, parted by form feeds, and one planted key. */
function largeDiff() {
  const paths = ask(["git", "ls-files", "*.rs", "*.ts", "*.tsx", "*.js", "*.md"])?.split("\n") ?? [];
  const sources = paths.map((path) => readFileSync(join(ROOT, path), "utf8")).join("\f");
  const key = ["AKIA", "Q7W2E9R4T6Y3U5I8"].join("");
  return `${sources.repeat(Math.ceil(LARGE / sources.length)).slice(0, LARGE)}\nkey = "${key}"\n`;
}

/**
 * Whether a whole trip without plugins starts the host, whose first act is to make its cache folder.
 * @param {string} data
 * @returns {boolean}
 */
function startsHost(data) {
  run([built("tripdeck", "release"), "rehearse"], { env: { XDG_DATA_HOME: data } });
  return existsSync(join(data, "tripdeck", "compiled-plugins"));
}

/**
 * Measures the plugin host as it is released.
 * @returns {import("./figures.js").Row[]}
 */
export function measurePlugins() {
  const scratch = mkdtempSync(join(tmpdir(), "tripdeck-bench-"));
  const [input, output] = [join(scratch, "diff.txt"), join(scratch, "figures.json")];
  const figures = () => JSON.parse(readFileSync(output, "utf8"));
  try {
    writeFileSync(input, largeDiff());
    cargo(["bench", "--locked", "--package", "secret-scan", "--bench", "native", "--", input, output]);
    const native = figures();
    const component = join(TARGET, "plugins", "secret-scan.wasm");
    run(["cargo", "bench", "--workspace", "--bench", "speed", "--", component, input, output]);
    const hosted = figures();
    if (hosted.findings === 0 || hosted.findings !== native.findings) {
      throw new ScriptError(`The plugin found ${hosted.findings} secrets, and its native build ${native.findings}.`);
    }
    const started = startsHost(scratch);
    return [
      {
        measure: "A warm call to a plugin",
        result: `${hosted.smallMs.toFixed(2)} ms`,
        target: "1 ms",
        met: hosted.smallMs < 1,
      },
      ratio("secret-scan on 10 MB, against native", hosted.largeMs, native.largeMs, 2),
      { measure: "A run without plugins starts the host", result: started ? "Yes" : "No", target: "No", met: !started },
      { measure: "Compiling secret-scan, once", result: `${hosted.compileMs.toFixed(0)} ms` },
    ];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
