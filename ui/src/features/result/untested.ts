import type { OpenConcern, RunDetail } from "../../backend";
import { roleTitle } from "../../runs/roles";
import { count, list } from "../../text/format";

const NOT_VERIFIED = "Not verified: ";

export function isAboutTesting({ text }: OpenConcern): boolean {
  return text.startsWith(NOT_VERIFIED);
}

/** What neither a check nor a report has shown, a sentence each. */
export function untestedIn({ summary: { evidence, concerns }, criteria, trip }: RunDetail): string[] {
  const gaps: string[] = [];
  if (evidence.verdict === "unchecked") {
    gaps.push(
      evidence.checks.length === 0 ? "No checks ran, since the project has none." : "No check covers the changed code.",
    );
  }
  if (evidence.verdict === "checked")
    gaps.push("No test fails without this change, so none would notice if it were undone.");
  for (const { name, tests_skipped } of evidence.checks) {
    if (tests_skipped > 0) gaps.push(`The check \`${name}\` skipped ${count(tests_skipped, "test")}.`);
  }

  const test = trip?.reports.findLast(({ kind }) => kind === "test");
  if (test?.result === "Skipped") gaps.push("The Planner skipped the end-to-end test.");
  else if (test?.evidence?.includes("no E2E command"))
    gaps.push("No end-to-end command ran, so that test is only the Planner's word.");

  for (const [index, { state, text, seen }] of criteria.entries()) {
    if (state === "not-tested") gaps.push(`Criterion ${index + 1}: ${text}${seen ? ` (${seen})` : ""}`);
  }
  const unreported = criteria.flatMap(({ state }, index) => (state === "unreported" ? String(index + 1) : []));
  if (unreported.length > 0)
    gaps.push(`No report gives a result for ${unreported.length > 1 ? "criteria" : "criterion"} ${list(unreported)}.`);

  const named = concerns
    .filter(isAboutTesting)
    .map(({ role, text }) => `${roleTitle(role)}: ${text.slice(NOT_VERIFIED.length)}`);
  return [...new Set([...gaps, ...named])];
}
