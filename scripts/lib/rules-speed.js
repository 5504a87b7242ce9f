import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { inTurn, ratio } from "./figures.js";
import { built, ROOT } from "./paths.js";
import { ask, ScriptError } from "./run.js";
import { Workspace } from "./Workspace.js";

const LARGE = 10 * 1024 * 1024;
const COMMITS = 200;
const TRIPDECK = built("tripdeck", "release");

/** Ten subjects in ten shapes make a hundred rules, no two with the same pattern. */
const SUBJECTS = "legacy sleep eval alert moment lodash mutex socket cookie printf".split(" ");

/**
 * The shapes that teams write, each as its keys and an example that it catches.
 * @type {((word: string) => [string, string])[]}
 */
const SHAPES = [
  (word) => [String.raw`forbid = '\b${word}\.(log|debug|trace)\('`, `${word}.log(a)`],
  (word) => [`forbid = '(?i)todo:? ${word}'`, `TODO: ${word}`],
  (word) => [String.raw`forbid = '^\s*import .* from "${word}"'`, `import a from "${word}"`],
  (word) => [String.raw`forbid = '\w+_${word}\s*=\s*\d+'`, `max_${word} = 3`],
  (word) => [`forbid = '${word}_unchecked'\nunless = '// SAFETY'\npaths = ["*.rs"]`, `${word}_unchecked()`],
  (word) => [`forbid = 'https?://${word}[a-z0-9.-]*:[0-9]{2,5}'\nseverity = "warning"`, `http://${word}:80`],
  (word) => [String.raw`forbid = '\.${word}\([^)]*\)\.unwrap\(\)'`, `a.${word}().unwrap()`],
  (word) => [`when = 'open_${word}'\nrequire = 'close_${word}'\npaths = ["*.{rs,ts}"]`, `open_${word}()`],
  (word) => [`protect = ["vendor/${word}/**"]`, `vendor/${word}/a`],
  (word) => [`if_changed = ["${word}.proto"]\nthen_change = ["generated/**"]`, `${word}.proto`],
];

/**
 * @param {number} count
 * @returns {string} A rules file.
 */
function rules(count) {
  const all = SUBJECTS.flatMap((word) => SHAPES.map((shape) => shape(word)));
  const table = (/** @type {[string, string]} */ [keys, example], /** @type {number} */ index) =>
    `[[rule]]\nname = "rule-${index}"\n${keys}\nmessage = "Not this."\ncatches = ['${example}']\npasses = ["fine"]\n`;
  return all.slice(0, count).map(table).join("\n");
}

/**
 * @param {string} file
 * @param {string} text
 * @returns {void}
 */
function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/**
 * @param {Workspace} space
 * @param {string} folder
 * @param {string[]} args
 * @returns {any} What the command prints with `--json`, whether or not it finds errors.
 */
function answer(space, folder, args) {
  const options = { cwd: join(space.root, folder), env: space.env, maxBuffer: LARGE };
  return JSON.parse(execFileSync("sh", ["-c", '"$@" --json; true', "sh", TRIPDECK, ...args], options).toString());
}

/**
 * Makes a repository with some rules, whose branch adds this project's sources over and over, and breaks the first rule.
 * @param {Workspace} space
 * @param {number} count
 * @returns {() => number} Times its check.
 */
function largeBranch(space, count) {
  const name = `rules-${count}`;
  const root = join(space.root, name);
  write(join(root, ".tripdeck/rules.toml"), rules(count));
  write(join(root, "tripdeck.toml"), "[plugins.rules]\n");
  space.timed(name, "sh", "-c", "git init -q -b main && git add -A && git commit -qm Rules && git checkout -qb large");

  const paths = ask(["git", "ls-files", "*.rs", "*.ts", "*.tsx", "*.js", "*.md"])?.split("\n") ?? [];
  for (let index = 0, size = 0; size < LARGE; index++) {
    const path = paths[index % paths.length] ?? "";
    const copy = Math.floor(index / paths.length);
    const text = `${readFileSync(join(ROOT, path), "utf8")}// Copy ${copy}\n`;
    write(join(root, `copy-${copy}`, path), text);
    size += text.length;
  }
  write(join(root, "planted.js"), `${SUBJECTS[0]}.log(a)\n`);
  space.timed(name, "sh", "-c", "git add -A && git commit -qm Large");

  const check = ["check", "--base", "main"];
  if (!JSON.stringify(answer(space, name, check)).includes("planted.js")) {
    throw new ScriptError(`The check with ${count} rules missed the planted line.`);
  }
  return () => space.timed(name, "sh", "-c", '"$@" 2>&1; test $? = 1', "sh", TRIPDECK, ...check);
}

/**
 * Replays this project's own history.
 * @param {Workspace} space
 * @returns {import("./figures.js").Row[]}
 */
function replays(space) {
  space.timed(".", "git", "clone", "--quiet", "--no-local", ROOT, "history");
  const replay = ["plugin", "replay", "rules", `--commits=${COMMITS}`];
  const log = ["log", "-p", "--no-merges", `--max-count=${COMMITS}`];

  return [1, 10, 100].map((count) => {
    write(join(space.root, "history/.tripdeck/rules.toml"), rules(count));
    const { commits } = answer(space, "history", replay);
    if (commits !== COMMITS) throw new ScriptError(`This clone has only ${commits} commits to replay. Fetch more.`);
    const times = inTurn(
      7,
      () => space.timed("history", TRIPDECK, ...replay),
      () => space.timed("history", "git", ...log),
    );
    return ratio(`Replaying ${COMMITS} commits with ${count} of the rules, against \`git log -p\``, ...times, 3);
  });
}

/**
 * Measures whole commands, from the start of the process, with the plugin already compiled.
 * @returns {import("./figures.js").Row[]}
 */
export function measureRules() {
  const scratch = mkdtempSync(join(tmpdir(), "tripdeck-bench-"));
  try {
    const space = new Workspace(join(scratch, "space"), 0);
    space.timed(".", TRIPDECK, "plugin", "install", "rules", "--yes");
    const times = inTurn(7, largeBranch(space, 100), largeBranch(space, 1));
    return [ratio("`check --base` on 10 MB with 100 rules, against one", ...times, 3), ...replays(space)];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
