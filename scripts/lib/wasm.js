import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { CACHE } from "./paths.js";
import { ask, run } from "./run.js";
import { installFromConda } from "./tools.js";

export const WASM = "wasm32-unknown-unknown";

const CONDA_RUST_VERSION = "1.96.0";
const COMPONENTIZE_PY_VERSION = "0.25.1";

/**
 * @param {string} rustc
 * @returns {boolean}
 */
function compilesToWasm(rustc) {
  return existsSync(ask([rustc, "--print", "target-libdir", "--target", WASM]) ?? "");
}

/**
 * A Rust that compiles to WebAssembly: the user's own if rustup can add the target, or else conda-forge's.
 * @returns {string} A PATH on which it comes first.
 */
export function ensureWasmRust() {
  const [own, folder] = [process.env.PATH ?? "", join(CACHE, "rust-wasm")];
  const cached = join(folder, "bin") + delimiter + own;
  if (compilesToWasm("rustc")) return own;
  if (compilesToWasm(join(folder, "bin", "rustc"))) return cached;

  console.log(`\n> rustup target add ${WASM}`);
  if (ask(["rustup", "target", "add", WASM]) !== null && compilesToWasm("rustc")) return own;
  const packages = ["rust", `rust-std-${WASM}`].map((name) => `${name}=${CONDA_RUST_VERSION}`);
  installFromConda(
    folder,
    packages,
    `Plugins are built for Rust's target ${WASM}, which rustup could not add. Install it as you installed Rust`,
  );
  return cached;
}

/**
 * What makes a component of Python.
 * @returns {string} Its path.
 */
export function ensureComponentizePy() {
  const folder = join(CACHE, "componentize-py");
  const program = join(folder, "bin", "componentize-py");
  if (ask([program, "--version"])?.endsWith(COMPONENTIZE_PY_VERSION)) return program;
  run(["python3", "-m", "venv", "--clear", folder]);
  run([join(folder, "bin", "pip"), "install", "--quiet", `componentize-py==${COMPONENTIZE_PY_VERSION}`]);
  return program;
}
