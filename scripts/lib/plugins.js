import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ROOT, TARGET } from "./paths.js";
import { run } from "./run.js";
import { ensureComponentizePy, ensureWasmRust, WASM } from "./wasm.js";

/** Each folder of `plugins/` that has cases. `first-party/build.rs` finds them in the same way. */
const FIRST_PARTY = readdirSync(join(ROOT, "plugins")).filter((name) =>
  existsSync(join(ROOT, "plugins", name, "cases.toml")),
);
const FIXTURES = ["onlooker", "overreach", "unruly", "unruly-mended"];

/** Apart from the main workspace's builds, since another compiler may make these. */
const BUILD = join(TARGET, "plugin-build");
const MODULES = join(BUILD, WASM, "release");

/**
 * Runs Cargo in the plugins' workspace.
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
export function cargo(args, env = {}) {
  run(["cargo", ...args], { cwd: join(ROOT, "plugins"), env: { CARGO_TARGET_DIR: BUILD, ...env } });
}

/**
 * Wraps the compiled modules in one folder as components in another.
 * @param {string[]} names
 * @param {string} from
 * @param {string} to
 * @returns {void}
 */
export function pack(names, from, to) {
  mkdirSync(to, { recursive: true });
  const pairs = names.flatMap((name) => [join(from, `${name.replaceAll("-", "_")}.wasm`), join(to, `${name}.wasm`)]);
  cargo(["run", "--locked", "--quiet", "--bin", "pack", "--", ...pairs]);
}

/**
 * Builds the first-party plugins into target/plugins/.
 * @returns {void}
 */
export function buildPlugins() {
  const packages = FIRST_PARTY.flatMap((name) => ["--package", name]);
  cargo(["build", "--locked", "--release", "--target", WASM, ...packages], { PATH: ensureWasmRust() });
  // The programs look for them beside their own folder, wherever Cargo builds.
  const [offered, promised] = [join(TARGET, "plugins"), join(ROOT, "target", "plugins")];
  pack(FIRST_PARTY, MODULES, offered);
  if (offered !== promised) cpSync(offered, promised, { recursive: true });
}

/**
 * Builds the fixtures and the Rust example into target/plugin-tests/, and notes there the environment in
 * which a test's throw-away home can build a plugin of its own from what is already compiled.
 * @returns {void}
 */
export function buildTestPlugins() {
  const [PATH, folder] = [ensureWasmRust(), join(ROOT, "target", "plugin-tests")];
  cargo(["build", "--locked", "--release", "--target", WASM, "--package", "fixtures", "--examples"], { PATH });
  pack(FIXTURES, join(MODULES, "examples"), folder);
  cargo(["build", "--locked", "--release", "--target", WASM, "--package", "second-opinion"], { PATH });
  pack(["second-opinion"], MODULES, folder);
  const env = {
    PATH,
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    CARGO_TARGET_DIR: BUILD,
    CARGO_NET_OFFLINE: "true",
  };
  writeFileSync(join(folder, "env.json"), JSON.stringify(env, null, 2));
}

/**
 * Builds the Python example beside the fixtures.
 * @returns {void}
 */
export function buildPythonExample() {
  const python = ["--wit-path", join(ROOT, "wit"), "--world", "validator", "componentize", "--stub-wasi", "app"];
  run([ensureComponentizePy(), ...python, "--output", join(ROOT, "target/plugin-tests/no-print.wasm")], {
    cwd: join(ROOT, "plugins/examples/no-print"),
  });
}

/**
 * Lints the plugins' workspace and runs its unit tests, natively.
 * @returns {void}
 */
export function checkPlugins() {
  cargo(["fmt", "--all", "--check"]);
  cargo(["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]);
  cargo(["test", "--locked", "--workspace", "--lib"]);
}
