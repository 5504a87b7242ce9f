import type { Tab } from "../../app/navigation";
import type { Kind, RunDetail, RunSummary } from "../../backend";
import { capitalize } from "../../text/format";
import { decisionOf } from "./decisions";

const TABS: Record<Kind, [Tab, ...Tab[]]> = {
  trip: ["overview", "artifacts", "reviews", "changes", "rollbacks", "activity"],
  loop: ["loop", "overview", "changes", "activity"],
  ticket: ["ticket", "artifacts", "overview", "changes", "activity"],
  workflow: ["workflow", "overview", "changes", "activity"],
};

/** A trip has its plugins' findings under Reviews. The others get a tab with the first one. */
export function tabsOf({ summary: { kind }, findings }: RunDetail): Tab[] {
  const tabs: Tab[] = ["result", ...TABS[kind]];
  return kind !== "trip" && findings.length > 0 ? [...tabs, "findings"] : tabs;
}

export function tabTitle(tab: Tab): string {
  return tab === "artifacts" ? "Plan" : capitalize(tab);
}

/** The tab that a run opens on: where its decision is made, its result, or else its progress. */
export function tabFor(summary: RunSummary): Tab {
  const { kind, status, was_done, needs, ticket } = summary;
  if (needs === "comments") return "changes";
  const hasResult = summary.own && (status === "done" || was_done) && ticket?.kind !== "review";
  return decisionOf(summary)?.read?.tab ?? (hasResult ? "result" : summary.quick ? "overview" : TABS[kind][0]);
}
