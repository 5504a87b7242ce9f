import * as Tabs from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import { type Tab, useMoves } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import { Boundary } from "../../components/Boundary";
import { Scroll } from "../../components/Scroll";
import type { RunProps } from "../../runs/props";
import { capitalize } from "../../text/format";
import { Activity } from "../activity/Activity";
import { Artifacts } from "../artifacts/Artifacts";
import { Changes } from "../changes/Changes";
import { Evidence } from "../evidence/Evidence";
import { RunFindings } from "../findings/RunFindings";
import { Loop } from "../loop/Loop";
import { Overview } from "../overview/Overview";
import { Reviews } from "../reviews/Reviews";
import { Rollbacks } from "../rollbacks/Rollbacks";
import { Ticket } from "../ticket/Ticket";
import { tabsOf, useShownTab } from "./tabs";

function viewOf(tab: Tab, props: RunProps): ReactNode {
  const { trip, loop, ticket, findings, summary } = props.run;
  switch (tab) {
    case "overview":
      return <Overview {...props} />;
    case "artifacts":
      return trip && <Artifacts {...props} trip={trip} />;
    case "reviews":
      return trip && <Reviews {...props} trip={trip} />;
    case "rollbacks":
      return trip && <Rollbacks {...props} trip={trip} />;
    case "loop":
      return loop && <Loop {...props} loop={loop} />;
    case "ticket":
      return ticket && summary.ticket && <Ticket {...props} ticket={ticket} standing={summary.ticket} />;
    case "findings":
      return (
        <Scroll label="Findings" className="padded stack review-page">
          <RunFindings findings={findings} />
        </Scroll>
      );
    case "evidence":
      return <Evidence {...props} />;
    case "changes":
      return <Changes {...props} />;
    case "activity":
      return <Activity {...props} />;
  }
}

export function RunTabs({ id, run }: RunProps) {
  const { showTab } = useMoves();
  const tabs = tabsOf(run);
  const tab = useShownTab(run);
  useShortcuts(Object.fromEntries(tabs.map((name, index) => [index + 1, () => showTab(name)])));
  const sizes: Partial<Record<Tab, number>> = {
    artifacts: run.trip?.artifacts.length,
    reviews: run.trip?.reviews.length,
    rollbacks: run.trip?.rollbacks.length,
    evidence: run.summary.evidence.disputes.length + run.summary.concerns.length,
    findings: run.findings.filter(({ open }) => open).length,
  };
  return (
    <Tabs.Root className="fill" value={tab} onValueChange={(value) => showTab(value as Tab)}>
      <Tabs.List className="tabs" aria-label="Views of this run">
        {tabs.map((name, index) => (
          <Tabs.Trigger key={name} value={name} data-tab={name} title={`Key ${index + 1}`}>
            {capitalize(name)}
            {sizes[name] ? <span className="tab-size">{sizes[name]}</span> : null}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content className="fill" value={tab} tabIndex={-1}>
        <Boundary name={capitalize(tab)} key={tab}>
          {viewOf(tab, { id, run })}
        </Boundary>
      </Tabs.Content>
    </Tabs.Root>
  );
}
