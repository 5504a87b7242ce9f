// A stand-in for GitHub's `gh`, with the flags, JSON and exit codes of its manual, over local remotes.
// Usage: gh.mjs FOLDER ARGUMENTS. FOLDER receives `gh.jsonl`, and may hold `ci.json`: for each repository,
// the buckets that its one check reports, one for each call. `host.json` there may hold an `issue`, the review
// `threads`, the pull requests' `state` and `mergeCommit`, the repositories whose own is `merged`, and a `fault`:
// "login", "network" or "second page".

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

const [folder, group, verb, ...rest] = process.argv.slice(2);
const text = { type: "string" };
const PULL_FIELDS = [
  "number",
  "url",
  "title",
  "body",
  "baseRefName",
  "headRefName",
  "headRefOid",
  "state",
  "mergeCommit",
];
const COMMANDS = {
  "pr list": { options: { head: text, state: text, limit: text, json: text }, fields: PULL_FIELDS },
  "pr create": { options: { base: text, head: text, title: text, "body-file": text } },
  "pr view": { options: { json: text }, fields: PULL_FIELDS },
  "pr checks": { options: { json: text }, fields: ["bucket", "description", "link", "name", "state", "workflow"] },
  "issue view": { options: { json: text }, fields: ["url", "title", "body", "comments"] },
  "api graphql": {
    options: { hostname: text, paginate: { type: "boolean" }, "raw-field": { ...text, short: "f", multiple: true } },
  },
  "run view": { options: { "log-failed": { type: "boolean" } } },
};

function fail(message, code = 1) {
  console.error(message);
  process.exit(code);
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

const host = fs.existsSync(file("host.json")) ? JSON.parse(fs.readFileSync(file("host.json"), "utf8")) : {};
const state = host.merged?.includes(repo) ? "MERGED" : (host.state ?? "OPEN");
const OFFLINE = "error connecting to example.invalid\ncheck your internet connection";
if (host.fault === "login") fail("To get started with GitHub CLI, please run:  gh auth login", 4);
if (host.fault === "network") fail(OFFLINE);

/** Each page is a JSON object of its own, with only the fields that the query names. */
function printThreads() {
  const { query, url } = Object.fromEntries(values["raw-field"].map((field) => field.split(/=(.*)/s).slice(0, 2)));
  if (!pulls.some((pull) => pull.url === url)) return console.log('{"data":{"resource":null}}');
  const size = Number(/reviewThreads\(first: (\d+)/.exec(query)[1]);
  if (size > 100) fail(`gh: Requesting ${size} records exceeds the \`first\` limit of 100 records.`);
  const follows = values.paginate && /\$endCursor: String/.test(query) && /hasNextPage endCursor/.test(query);
  const threads = host.threads ?? [];
  for (let start = 0; start === 0 || (follows && start < threads.length); start += size) {
    if (start > 0 && host.fault === "second page") fail(OFFLINE);
    const pageInfo = { hasNextPage: start + size < threads.length, endCursor: String(start + size) };
    const data = { resource: { reviewThreads: { pageInfo, nodes: threads.slice(start, start + size) } } };
    fs.writeSync(1, JSON.stringify({ data }, ["data", ...query.match(/\w+/g)]));
  }
}

if (group === "api") {
  printThreads();
} else if (group === "issue") {
  if (host.issue?.url !== positionals[0]) fail("GraphQL: Could not resolve to an issue or pull request.");
  fs.appendFileSync(file("issue-reads"), "x");
  console.log(JSON.stringify(pick(host.issue)));
} else if (verb === "list") {
  const listed = ["all", state.toLowerCase()].includes(values.state ?? "open") ? pulls : [];
  console.log(
    JSON.stringify(listed.filter((pull) => pull.headRefName === (values.head ?? pull.headRefName)).map(pick)),
  );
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
  const { mergeCommit = null } = host;
  const headRefOid = onRemote(`refs/heads/${named().headRefName}`);
  console.log(JSON.stringify(pick({ ...named(), state, mergeCommit, headRefOid })));
} else {
  const ci = fs.existsSync(file("ci.json")) ? JSON.parse(fs.readFileSync(file("ci.json"), "utf8")) : {};
  const bucket = ci[repo]?.shift() ?? fail(`no checks reported on the '${named().headRefName}' branch`);
  fs.writeFileSync(file("ci.json"), JSON.stringify(ci));
  const link = `https://example.invalid/${repo}/actions/runs/7/job/9`;
  console.log(JSON.stringify([pick({ bucket, link, name: "unit", description: "" })]));
  process.exit({ fail: 1, pending: 8 }[bucket] ?? 0);
}
