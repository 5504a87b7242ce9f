import * as Tabs from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import { type Tab, useMoves } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import { Boundary } from "../../components/Boundary";
import { Scroll } from "../../components/Scroll";
import type { RunProps } from "../../runs/props";
import { Activity } from "../activity/Activity";
import { Artifacts } from "../artifacts/Artifacts";
import { Changes } from "../changes/Changes";
import { RunFindings } from "../findings/RunFindings";
import { Loop } from "../loop/Loop";
import { Overview } from "../overview/Overview";
import { Result } from "../result/Result";
import { Reviews } from "../reviews/Reviews";
import { Rollbacks } from "../rollbacks/Rollbacks";
import { Ticket } from "../ticket/Ticket";
import { Workflow } from "../workflow/Workflow";
import { tabsOf, tabTitle } from "./tabs";

function viewOf(tab: Tab, props: RunProps): ReactNode {
  const { trip, loop, ticket, workflow, summary } = props.run;
  switch (tab) {
    case "overview":
      return <Overview {...props} />;
    case "artifacts":
      return <Artifacts {...props} />;
    case "reviews":
      return trip && <Reviews {...props} trip={trip} />;
    case "rollbacks":
      return trip && <Rollbacks {...props} trip={trip} />;
    case "loop":
      return loop && <Loop {...props} loop={loop} />;
    case "ticket":
      return ticket && summary.ticket && <Ticket {...props} ticket={ticket} standing={summary.ticket} />;
    case "workflow":
      return workflow && <Workflow {...props} workflow={workflow} />;
    case "findings":
      return (
        <Scroll label="Findings" className="padded stack review-page">
          <RunFindings {...props} />
        </Scroll>
      );
    case "result":
      return <Result {...props} />;
    case "changes":
      return <Changes {...props} />;
    case "activity":
      return <Activity {...props} />;
  }
}

export function RunTabs({ id, run, tab }: RunProps & { tab: Tab }) {
  const { showTab } = useMoves();
  const tabs = tabsOf(run);

  useShortcuts(Object.fromEntries(tabs.map((name, index) => [index + 1, () => showTab(name)])));
  return (
    <Tabs.Root className="fill" value={tab} onValueChange={(value) => showTab(value as Tab)}>
      <Tabs.List className="tabs" aria-label="Views of this run">
        {tabs.map((name, index) => (
          <Tabs.Trigger key={name} value={name} data-tab={name} title={`Key ${index + 1}`}>
            {tabTitle(name)}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content className="fill" value={tab} tabIndex={-1}>
        <Boundary name={tabTitle(tab)} key={tab}>
          {viewOf(tab, { id, run })}
        </Boundary>
      </Tabs.Content>
    </Tabs.Root>
  );
}
