// A scripted command agent. It does the least that passes, then whatever the test's script adds.
// Usage: command.cjs FOLDER, where FOLDER holds `script.js` and receives `turns.jsonl`.
// The tests start it thousands of times, and as an ES module it takes half as long again to start.

const fs = require("node:fs");
const path = require("node:path");
const { least, plan, report, review } = require("./least.cjs");

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const spawn = (...what) => require("node:child_process").spawn(...what);

const folder = process.argv[2];
const turn = JSON.parse(fs.readFileSync(process.env.TRIPDECK_TURN, "utf8"));
const seen = {
  ...turn,
  prompt: fs.readFileSync(0, "utf8"),
  cwd: process.cwd(),
  env: Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(TROIKA|TRIPDECK)_/.test(name))),
  listing: fs.readdirSync("."),
  stale: turn.outputs.filter((output) => fs.existsSync(output.path)),
  texts: turn.inputs.map((input) => fs.readFileSync(input.path, "utf8")),
};
fs.appendFileSync(path.join(folder, "turns.jsonl"), `${JSON.stringify(seen)}\n`);

for (const [file, text] of least(turn)) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
if (["implement", "lead", "repair", "develop"].includes(turn.task))
  fs.appendFileSync("greeting.txt", `hello ${turn.iteration}\n`);

const output = (kind) => turn.outputs.find((candidate) => candidate.kind === kind);
const flag = (name) => path.join(folder, name);
const tools = {
  ...{ turn, fs, sleep, spawn, output, plan, report },
  is: (role, task) => turn.role === role && turn.task === task,
  write: (kind, text) => fs.writeFileSync(output(kind).path, text),
  objectTo: (kind) =>
    tools.write(
      "review",
      review(output("review").about, (name) => name.startsWith(kind)),
    ),
  sh: (line) => require("node:child_process").execSync(line, { stdio: "pipe" }).toString(),
  mark: (name, text = "") => fs.writeFileSync(flag(name), text),
  marked: (name) => fs.existsSync(flag(name)),
  once: (name) => !tools.marked(name) && (tools.mark(name) ?? true),
  until: async (name) => {
    while (!tools.marked(name)) await sleep(20);
  },
};
const AsyncFunction = (async () => {}).constructor;
new AsyncFunction(...Object.keys(tools), fs.readFileSync(flag("script.js"), "utf8"))(...Object.values(tools));
