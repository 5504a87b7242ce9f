import { type Tab, usePlace } from "../../app/navigation";
import type { Kind, RunDetail } from "../../backend";

const TABS: Record<Kind, [Tab, ...Tab[]]> = {
  trip: ["overview", "artifacts", "reviews", "changes", "rollbacks", "activity"],
  loop: ["loop", "overview", "changes", "activity"],
  ticket: ["ticket", "overview", "changes", "activity"],
};

/** A trip has its plugins' findings under Reviews. The other kinds get a tab for them, once there are any. */
export function tabsOf({ summary: { kind }, findings }: RunDetail): [Tab, ...Tab[]] {
  return kind !== "trip" && findings.length > 0 ? [...TABS[kind], "findings"] : TABS[kind];
}

export function useShownTab(run: RunDetail): Tab {
  const { tab } = usePlace();
  const tabs = tabsOf(run);
  return tab && tabs.includes(tab) ? tab : tabs[0];
}
