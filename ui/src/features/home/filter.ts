import { choiceOf } from "../../runs/kinds";
import { runLook, sentenceOf } from "../../runs/standing";
import { count, dollars } from "../../text/format";
import type { QueuedRun } from "../sidebar/queue";

export const SECTIONS = ["Needs you", "To merge", "Running", "On hold", "Finished"] as const;
export type Section = (typeof SECTIONS)[number];

/** An empty field lets everything through. */
export interface HomeFilter {
  section: Section | "";
  root: string;
  kind: string;
  text: string;
}

export const NO_FILTER: HomeFilter = { section: "", root: "", kind: "", text: "" };

export function sectionOf({ group, summary }: QueuedRun): Section {
  const { needs, conflicts, open_threads } = summary;
  return group === "Needs you" && needs === "merge" && conflicts.length + open_threads === 0 ? "To merge" : group;
}

/** The runs that every field but the section lets through, section by section. */
export function narrow(runs: QueuedRun[], { root, kind, text }: HomeFilter): QueuedRun[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = ({ summary, repository }: QueuedRun): boolean => {
    const { name, about, evidence } = summary;
    const cells = [name, repository.name, about, sentenceOf(summary), runLook(summary).label, evidence.verdict];
    const haystack = cells.join("\n").toLowerCase();
    return words.every((word) => haystack.includes(word));
  };
  const found = runs.filter(
    (run) =>
      (!root || run.id.root === root) &&
      (!kind || choiceOf(run.summary) === kind) &&
      (words.length === 0 || hasWords(run)),
  );
  return SECTIONS.flatMap((section) => found.filter((run) => sectionOf(run) === section));
}

/** A cost that an agent did not report is not counted as nothing. */
export function totalCost(runs: QueuedRun[]): string {
  const known = runs.flatMap(({ summary }) => summary.cost_usd ?? []);
  if (known.length === 0) return "No cost reported";
  const sum = dollars(known.reduce((total, usd) => total + usd));
  const isEstimate = runs.some(({ summary }) => summary.cost_estimated);
  const lacking = runs.length - known.length;
  return `${isEstimate ? "About " : ""}${sum} in total${lacking > 0 ? `; none reported for ${count(lacking, "run")}` : ""}`;
}
