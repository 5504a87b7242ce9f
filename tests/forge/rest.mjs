// The mock's REST API: branches, issues, workflow runs, and the log of each job.

import { HOST } from "./state.mjs";

const NOT_FOUND = { status: 404, body: { message: "Not Found" } };

/** As GitHub writes one: with times and colours, and with the clean-up after the step that failed. */
function log({ name }) {
  const lines = [
    "##[group]Run npm test",
    `\u001b[31m${name}: the greeting is too quiet\u001b[0m`,
    "##[error]Process completed with exit code 1.",
    ...Array(300).fill("Post job cleanup."),
  ];
  return lines.map((line) => `2026-01-02T03:04:05.0000000Z ${line}\n`).join("");
}

export function answerRest(state, { pathname, searchParams }) {
  const branch = /^\/api\/v3\/repos\/[^/]+\/[^/]+\/branches\/(.+)$/.exec(pathname);
  if (branch) return { status: 200, body: { protected: state.host.protected?.includes(branch[1]) ?? false } };
  if (/^\/api\/v3\/repos\/[^/]+\/[^/]+\/issues$/.test(pathname)) {
    const isWanted = (issue) => issue.labels.includes(searchParams.get("labels"));
    return { status: 200, body: (state.host.issues ?? []).filter(isWanted) };
  }
  if (pathname === "/api/v3/meta") return { status: 200, body: { installed_version: "3.17.0" } };
  if (/^\/api\/v3\/repos\/[^/]+\/[^/]+\/actions\/runs$/.test(pathname)) {
    return { status: 200, body: { workflow_runs: state.host.workflowRuns ?? [] } };
  }

  const asked = /^\/api\/v3\/repos\/[^/]+\/([^/]+)\/actions\/jobs\/(\d+)\/logs$/.exec(pathname);
  if (asked) return { status: 302, headers: { location: `https://${HOST}/logs/${asked[1]}/${asked[2]}` }, body: "" };
  const stored = /^\/logs\/([^/]+)\/(\d+)$/.exec(pathname);
  const job = stored && state.job(stored[1], Number(stored[2]));
  if (!job || job.result === "IN_PROGRESS" || state.host.fault === "no logs") return NOT_FOUND;
  return { status: 200, body: log(job) };
}
