// A stand-in for GitHub's `gh`, with the flags, JSON and exit codes of its manual, over local remotes.
// Usage: gh.mjs FOLDER ARGUMENTS. FOLDER receives `gh.jsonl`, and may hold `ci.json`: for each repository,
// the buckets that its one check reports, one for each call.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

const [folder, group, verb, ...rest] = process.argv.slice(2);
const text = { type: "string" };
const PULL_FIELDS = ["number", "url", "title", "body", "baseRefName", "headRefName", "headRefOid"];
const COMMANDS = {
  "pr list": { options: { head: text, state: text, limit: text, json: text }, fields: PULL_FIELDS },
  "pr create": { options: { base: text, head: text, title: text, "body-file": text } },
  "pr view": { options: { json: text }, fields: PULL_FIELDS },
  "pr checks": { options: { json: text }, fields: ["bucket", "description", "link", "name", "state", "workflow"] },
  "run view": { options: { "log-failed": { type: "boolean" } } },
};

function fail(message) {
  console.error(message);
  process.exit(1);
}

const command = COMMANDS[`${group} ${verb}`] ?? fail(`unknown command "${verb}" for "gh ${group}"`);
const { values, positionals } = parseArgs({ args: rest, options: command.options, allowPositionals: true });
const wanted = values.json?.split(",") ?? [];
for (const field of wanted) if (!command.fields.includes(field)) fail(`Unknown JSON field: "${field}"`);
const pick = (object) => Object.fromEntries(wanted.map((field) => [field, object[field]]));

const repo = path.basename(process.cwd());
const file = (name) => path.join(folder, name);
const lines = fs.existsSync(file("gh.jsonl")) ? fs.readFileSync(file("gh.jsonl"), "utf8").trim().split("\n") : [];
const pulls = lines.map((line) => JSON.parse(line)).filter((pull) => pull.repo === repo);
const onRemote = (ref) => execFileSync("git", ["ls-remote", "origin", ref], { encoding: "utf8" }).split("\t")[0];
const named = () =>
  pulls.find((pull) => [pull.url, String(pull.number)].includes(positionals[0])) ??
  fail(`GraphQL: Could not resolve to a PullRequest with the number of ${positionals[0]}.`);

if (verb === "list") {
  console.log(JSON.stringify(pulls.filter((pull) => pull.headRefName === (values.head ?? pull.headRefName)).map(pick)));
} else if (verb === "create") {
  if (!onRemote(`refs/heads/${values.head}`)) fail("pull request create failed: Head ref must be a branch");
  const number = pulls.length + 1;
  const url = `https://example.invalid/${repo}/pull/${number}`;
  const body = fs.readFileSync(values["body-file"] === "-" ? 0 : values["body-file"], "utf8");
  const pull = { repo, number, url, title: values.title, body, baseRefName: values.base, headRefName: values.head };
  fs.appendFileSync(file("gh.jsonl"), `${JSON.stringify(pull)}\n`);
  console.log(url);
} else if (group === "run") {
  console.log("unit\tRun tests\tthe greeting is too quiet");
} else if (verb === "view") {
  console.log(JSON.stringify(pick({ ...named(), headRefOid: onRemote(`refs/heads/${named().headRefName}`) })));
} else {
  const ci = fs.existsSync(file("ci.json")) ? JSON.parse(fs.readFileSync(file("ci.json"), "utf8")) : {};
  const bucket = ci[repo]?.shift() ?? fail(`no checks reported on the '${named().headRefName}' branch`);
  fs.writeFileSync(file("ci.json"), JSON.stringify(ci));
  const link = `https://example.invalid/${repo}/actions/runs/7/job/9`;
  console.log(JSON.stringify([pick({ bucket, link, name: "unit", description: "" })]));
  process.exit({ fail: 1, pending: 8 }[bucket] ?? 0);
}
