// What `agent.js` writes.

/** @typedef {{ kind: string, path: string, required: boolean, about?: string[] }} Output */
/**
 * @typedef {object} Turn
 * @property {string} run
 * @property {string} role
 * @property {string} task
 * @property {number} round
 * @property {number} iteration
 * @property {{ kind: string, path: string }[]} inputs
 * @property {Output[]} outputs
 */

/**
 * @typedef {object} Script
 * @property {Record<string, string>} [files] What the builder writes.
 * @property {Record<string, string>} [texts] By an output's kind, or by the task or the role and the kind.
 * @property {string} [crash] What every turn prints before it fails.
 */

import { readFileSync } from "node:fs";

const FENCE = "```";

const REMARK = `**Decision**: Approve with observations
**Concern**: The greeting is in one language only.
**Proposal**: Keep it in a file of its own, so that it can be translated.`;

/**
 * A loop fails the same criterion twice, then asks for a human check, and ships once that is confirmed.
 * @param {Turn} turn
 * @returns {string}
 */
function verdict({ run, iteration, inputs }) {
  if (/^(fix|greet)-/.test(run)) return "VERDICT: SHIP";
  const criteria = `## Criteria results\n- It greets: PASS\n- It is polite: ${iteration < 3 ? "FAIL" : "PASS"}`;
  if (iteration < 3) return `VERDICT: ITERATE\n\n${criteria}`;
  if (inputs.some(({ kind, path }) => kind === "answer" && readFileSync(path, "utf8").includes("confirms"))) {
    return `VERDICT: SHIP\n\n${criteria}`;
  }
  return `VERDICT: NEEDS_HUMAN\n\n${criteria}\n\n## Human check\n1. Read the greeting of iteration ${iteration} aloud.`;
}

/**
 * A ticket's first code review fails, and every other report passes.
 * @param {Turn} turn
 * @returns {string}
 */
function ticketReport({ role, task, round }) {
  if (task === "review-code" && round === 1) {
    return "### Findings\n- **Major** `greeting.txt:1` — it greets only once\n\n### Verdict\nRequest changes";
  }
  return `### Verdict\n${role === "reviewer" ? "Approve" : "Pass"}`;
}

/**
 * @param {Turn} turn
 * @param {Output} output
 * @returns {string}
 */
export function textFor(turn, { kind, about = [] }) {
  switch (kind) {
    case "review":
      return `${about.map((name) => `## ${name}\n${REMARK}\n\n`).join("")}## Coherence\nThe parts agree with each other.`;
    case "response":
      return "**Decision**: Accept and revise\n\nThe request is fair, and the next version follows it.";
    case "test-report":
      return "**Result**: Pass\n\nThe file greets its reader.";
    case "vote":
      return "**Vote**: oppose\n\nThe plan still serves its purpose.";
    case "reply":
      return "Done as you ask.";
    case "usage":
      return '{"cost_usd": 0.25}';
    case "plan":
      return `Step ${turn.iteration} of the plan.\n\n${FENCE}yaml\nslices:\n  - id: greeting\n    writes: [greeting.txt]\n    reads: []\n${FENCE}`;
    case "tasks":
      return "1. Greet twice";
    case "verdict":
      return verdict(turn);
    case "ticket-plan":
      return "## Requirements\n1. The reader is greeted.\n2. The greeting is in a file.";
    case "ticket-report":
      return ticketReport(turn);
    default:
      return `The ${kind} of the ${turn.role}: greet the reader from a file${turn.task === "respond" ? ", politely" : ""}.`;
  }
}
