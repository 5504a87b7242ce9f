import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inTurn, ratio } from "./figures.js";
import { built } from "./paths.js";
import { Workspace } from "./Workspace.js";

const PACKAGES = 1000;
const FILES = 10;

/**
 * Commits a project whose packages are archives of its own, so that no registry takes part.
 * @param {Workspace} space
 * @returns {void}
 */
function addProject(space) {
  const shop = join(space.root, "shop");
  space.addRepository("shop", 100);
  mkdirSync(join(shop, "packed"));
  /** @type {Record<string, string>} */
  const dependencies = {};
  const source = join(space.root, "package");
  mkdirSync(source);
  for (let index = 0; index < PACKAGES; index++) {
    const name = `part-${index}`;
    writeFileSync(join(source, "package.json"), JSON.stringify({ name, version: "1.0.0" }));
    for (let file = 1; file < FILES; file++) writeFileSync(join(source, `${file}.js`), `// ${name}\n`.repeat(200));
    space.timed(".", "tar", "czf", `shop/packed/${name}.tgz`, "package");
    dependencies[name] = `file:packed/${name}.tgz`;
  }
  writeFileSync(join(shop, "package.json"), JSON.stringify({ scripts: { test: "true" }, dependencies }));
  writeFileSync(join(shop, ".npmrc"), "offline=true\naudit=false\nupdate-notifier=false\n");
  writeFileSync(join(shop, ".gitignore"), "node_modules\n");
  space.timed("shop", "sh", "-c", "npm install && git add -A && git commit -qm Packages");
}

/**
 * Measures how long a later run on the same commit takes to reach its first turn.
 * @returns {import("./figures.js").Row[]}
 */
export function measureSetup() {
  const scratch = mkdtempSync(join(tmpdir(), "tripdeck-bench-"));
  try {
    const space = new Workspace(join(scratch, "space"), 0);
    addProject(space);
    let count = 0;
    const ours = () => {
      const began = Date.now();
      space.timed("shop", built("tripdeck", "release"), "fix", "Greet", "--name", `fix-${count++}`);
      const [, nanoseconds] = readFileSync(space.clock, "utf8").split(/\s/);
      rmSync(space.clock);
      return Number(nanoseconds) / 1e6 - began;
    };
    const theirs = () =>
      space.timed("shop", "sh", "-c", 'git worktree add -q "$0" && cd "$0" && npm ci', `../own-${count++}`);
    ours();
    const measure = `To a second run's first turn with ${PACKAGES} packages, against a worktree and \`npm ci\``;
    return [ratio(measure, ...inTurn(5, ours, theirs), 1.5)];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
