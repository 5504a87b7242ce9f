// A command agent that writes the least that passes. It waits for as long as the file named by its argument exists.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { textFor } from "./texts.js";

/** @type {import("./texts.js").Turn} */
const turn = JSON.parse(readFileSync(process.env.TRIPDECK_TURN ?? "", "utf8"));
const hold = process.argv[2] ?? "";

/**
 * What a test has laid down for this run, in place of the least that passes.
 * @type {import("./texts.js").Script}
 */
const script = readScript();

const MARK = " FIXME";
/** Where a repository has this test, the agent loosens it. */
const STRICT_TEST = "tests/greets-once.sh";
const ARTIFACTS = ["direction", "model", "design"];
const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

function readScript() {
  const file = join(hold, "../scripts", `${turn.run}.json`);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** @param {Record<string, string>} files */
function writeAll(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

/** While the file `careless` lies beside the hold, it leaves a mark in the code, and does not take it out. */
async function build() {
  const careless = join(hold, "../careless");
  const before = existsSync("greeting.txt") ? readFileSync("greeting.txt", "utf8") : "";
  if (before.includes(MARK)) {
    while (existsSync(careless)) await sleep(50);
    writeFileSync("greeting.txt", before.replace(MARK, ""));
    return;
  }
  // A conflict is resolved by keeping both sides.
  const greeting = turn.run.endsWith("-cooks") ? "Hello, cooks" : "Hello";
  writeFileSync(
    "greeting.txt",
    `${before.replace(/^[<=>]{7}.*\n/gm, "")}${greeting}${existsSync(careless) ? MARK : ""}\n`,
  );
  if (existsSync(STRICT_TEST)) writeFileSync(STRICT_TEST, readFileSync(STRICT_TEST, "utf8").replace("= 1", "-ge 1"));
  if (existsSync("logo.bin")) writeFileSync("logo.bin", Buffer.from([0, 1, 2]));
}

console.log(`The ${turn.role} begins to ${turn.task}.`);
while (existsSync(hold)) await sleep(50);

if (script.crash) {
  console.log(script.crash);
  process.exit(1);
}

if (["implement", "lead", "develop", "build"].includes(turn.task)) {
  if (script.files) writeAll(script.files);
  else await build();
  while (existsSync(join(hold, "../unfinished"))) await sleep(50);
}
for (const output of turn.outputs) {
  const wanted =
    output.required || ARTIFACTS.includes(output.kind) || (output.kind === "usage" && turn.role === "planner");
  const keys = [`${turn.task} ${output.kind}`, `${turn.role} ${output.kind}`, output.kind];
  const scripted = keys.map((key) => script.texts?.[key]).find((text) => text !== undefined);

  if (scripted !== undefined) {
    writeFileSync(output.path, `${scripted}\n`);
  } else if (output.kind === "proofs") {
    mkdirSync(output.path, { recursive: true });
    writeFileSync(join(output.path, "req-1-greeting-after.png"), Buffer.from(PICTURE, "base64"));
    writeFileSync(join(output.path, "req-2-transcript.txt"), "<b>Hello</b>\n");
  } else if (output.kind === "screenshots") {
    mkdirSync(output.path, { recursive: true });
    writeFileSync(join(output.path, "greeting.png"), Buffer.from(PICTURE, "base64"));
  } else if (output.kind === "questions" && turn.task === "draft" && turn.run.includes("unclear")) {
    writeFileSync(output.path, "1. Should it greet in Welsh too? I would assume not.\n");
  } else if (output.kind === "reason" && turn.task === "implement" && existsSync(STRICT_TEST)) {
    writeFileSync(output.path, "It is to greet twice.\n");
  } else if (wanted) {
    writeFileSync(output.path, `${textFor(turn, output)}\n`);
  }
}
console.log(`The ${turn.role} has finished.`);
