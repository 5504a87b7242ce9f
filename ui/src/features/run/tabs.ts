import { type Tab, usePlace } from "../../app/navigation";
import type { Kind, RunDetail } from "../../backend";

const TABS: Record<Kind, [Tab, ...Tab[]]> = {
  trip: ["overview", "artifacts", "reviews", "changes", "rollbacks", "activity"],
  loop: ["loop", "overview", "changes", "activity"],
  ticket: ["ticket", "overview", "changes", "activity"],
};

/** Some come only once there is something to show. A trip has its plugins' findings under Reviews. */
export function tabsOf({ summary: { kind, evidence, concerns }, findings }: RunDetail): [Tab, ...Tab[]] {
  const tabs: [Tab, ...Tab[]] = [...TABS[kind]];
  if (kind !== "trip" && findings.length > 0) tabs.push("findings");
  if (evidence.verdict || evidence.disputes.length > 0 || concerns.length > 0) tabs.push("evidence");
  return tabs;
}

export function useShownTab(run: RunDetail): Tab {
  const { tab } = usePlace();
  const tabs = tabsOf(run);
  return tab && tabs.includes(tab) ? tab : tabs[0];
}
