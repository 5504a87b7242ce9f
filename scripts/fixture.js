// Stores what this version leaves on disk and prints, as tests/released/NAME, for every later version to be held to.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { buildAll, setUp } from "./lib/build.js";
import { built, ROOT, TARGET } from "./lib/paths.js";
import { cargo, pack } from "./lib/plugins.js";
import { main, run, ScriptError } from "./lib/run.js";
import { ensureWasmRust, WASM } from "./lib/wasm.js";

/** The tests replace this with the folder that they unpack into. */
const PLACE = "/tmp/tripdeck-released";
const SHOP = join(PLACE, "shop");

const CONFIGURATION = `[agents.mine]
command = ["agent"]
[roles]
default = "mine"
[checks]
says = { run = "grep hello greeting.txt", paths = ["greeting.txt"] }
[gates]
release = "auto"
[plugins.protected-paths]
paths = ["infra/**"]
`;

/** Each run's first change is built, and its turn then waits for the pause. */
const SCRIPT = `write("usage", '{"cost_usd": 0.25}');
if (["implement", "lead", "develop"].includes(turn.task)) { mark(turn.run); await until(\`\${turn.run}-paused\`); }`;

const RUNS = {
  greet: 'trip start greet "Greet the visitor" --attach README.md --detach',
  loop: 'loop init "Greet the visitor." --worktree && tripdeck loop run --detach',
  "T-1": 'ticket start T-1 "Greet the visitor" --kind feature --detach',
};

/**
 * @param {string} script
 * @returns {string}
 */
function shell(script) {
  const env = {
    HOME: join(PLACE, "home"),
    PATH: `${PLACE}/bin:${join(TARGET, "debug")}:/usr/local/bin:/usr/bin:/bin`,
    TZ: "UTC",
    TRIPDECK_TRUST: "1",
  };
  return execFileSync("sh", ["-ec", script], { cwd: SHOP, env, encoding: "utf8" });
}

/**
 * Built apart, so that it names no folder of the machine that made it.
 * @param {string} folder
 * @returns {void}
 */
function buildPlugin(folder) {
  const [build, home] = [join(TARGET, "fixture-plugin"), process.env.CARGO_HOME ?? join(homedir(), ".cargo")];
  const sources = execFileSync("sh", ["-c", 'ls -d "$0"/registry/src/*', home], { encoding: "utf8" })
    .trim()
    .split("\n");
  const RUSTFLAGS = [homedir(), ROOT, ...sources].map((path) => `--remap-path-prefix=${path}=.`).join(" ");
  cargo(["build", "--locked", "--release", "--target", WASM, "--package", "protected-paths"], {
    PATH: ensureWasmRust(),
    CARGO_TARGET_DIR: build,
    RUSTFLAGS,
  });
  pack(["protected-paths"], join(build, WASM, "release"), folder);
}

main(() => {
  const folder = join(ROOT, "tests/released", process.argv[2] ?? "");
  if (existsSync(folder) || !process.argv[2])
    throw new ScriptError("Name a release that has no fixture yet, as in: npm run fixture v2");
  setUp();
  buildAll();
  rmSync(PLACE, { recursive: true, force: true });
  for (const path of [folder, ...["shop", "home", "bin", "agent"].map((name) => join(PLACE, name))])
    mkdirSync(path, { recursive: true });
  buildPlugin(folder);
  const agent = [process.execPath, join(ROOT, "tests/agents/command.cjs"), join(PLACE, "agent")];
  writeFileSync(join(PLACE, "bin/agent"), `#!/bin/sh\nexec "${agent.join('" "')}"\n`, { mode: 0o755 });
  writeFileSync(join(PLACE, "agent/script.js"), SCRIPT);
  writeFileSync(join(SHOP, "tripdeck.toml"), CONFIGURATION);
  shell(`git config --global user.name Tests; git config --global user.email tests@example.invalid
    git init -q -b main --template=; echo "# Shop" > README.md; git add README.md; git commit -qm Begin
    cp "${folder}/protected-paths.wasm" ..; tripdeck plugin install ../protected-paths.wasm --yes`);
  for (const [name, start] of Object.entries(RUNS)) {
    shell(`tripdeck ${start}; until [ -e ../agent/${name} ]; do sleep 0.1; done
      tripdeck pause ${name}; touch ../agent/${name}-paused; tripdeck follow ${name} || [ $? = 3 ]`);
  }
  const turns = readFileSync(join(PLACE, "agent/turns.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const contract = turns
    .filter(({ task }) => ["implement", "lead", "develop"].includes(task))
    .map(({ prompt, cwd, env, listing, stale, texts, ...turn }) => turn);
  writeFileSync(join(folder, "turns.json"), JSON.stringify(contract));
  writeFileSync(join(folder, "list.json"), shell("tripdeck list --json"));
  writeFileSync(join(folder, "reference.md"), execFileSync(built("tripdeck"), ["generate", "reference"]));
  copyFileSync(join(ROOT, "wit/plugin.wit"), join(folder, "plugin.wit"));
  const archive = ["--create", "--xz", "--owner=0", "--group=0", "--numeric-owner", "--exclude=compiled-plugins"];
  run(["tar", ...archive, "--file", join(folder, "stored.tar.xz"), "-C", PLACE, "shop", "home/.local"]);
  rmSync(PLACE, { recursive: true });
  run(["biome", "format", "--write", folder]);
});
