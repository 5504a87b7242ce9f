import { CircleCheck, TriangleAlert } from "lucide-react";
import { type Tab, useMoves } from "../../app/navigation";
import type { Proposal, RunDetail, RunId } from "../../backend";
import { Mark } from "../../components/Badge";
import { VERDICT } from "../../runs/badges";
import type { RunProps } from "../../runs/props";
import { briefList, count } from "../../text/format";
import { useDrafts } from "../comments/useDrafts";
import { blocks } from "../findings/looks";

/** The user's own comments that are not settled. */
export interface LooseEnds {
  threads: number;
  unsent: number;
  /** The tab that has the unsent ones. */
  tab: Tab;
}

export function useLooseEnds(id: RunId, { summary }: RunDetail): LooseEnds {
  const plan = useDrafts(id, "plan").unsent.length;
  const code = useDrafts(id, "code").unsent.length;
  return { threads: summary.open_threads, unsent: plan + code, tab: code > 0 ? "changes" : "artifacts" };
}

interface Item {
  title: string;
  isClear: boolean;
  text: string;
  /** Where to look, if it is not clear. */
  tab?: Tab;
}

/** Only a run that has any is troubled with these. */
function findingItems({ findings, waivers, trip }: RunDetail): Item[] {
  const items: Item[] = [];
  const waived = waivers.filter(({ applies }) => applies).map(({ plugin }) => plugin);
  if (waived.length > 0) {
    const text = `${count(waived.length, "finding")} of ${briefList([...new Set(waived)])} let through.`;
    items.push({ title: "Waivers", isClear: false, text, tab: "result" });
  }
  const errors = findings.filter((found) => blocks(found) && !found.document).length;
  if (errors > 0) {
    const text = `${count(errors, "error")} neither fixed nor waived.`;
    items.push({ title: "Findings", isClear: false, text, tab: trip ? "reviews" : "findings" });
  }
  return items;
}

interface Props extends RunProps {
  proposal: Proposal | undefined;
  into: string | null;
  loose: LooseEnds;
}

/** What to know before merging. */
export function Checklist({ id, run, proposal, into, loose: { threads, unsent, tab } }: Props) {
  const { showRun } = useMoves();
  const { verdict } = run.summary.evidence;
  const conflicts = proposal?.conflicts ?? run.summary.conflicts;
  const target = into ?? "its base";
  const recheck = proposal?.checks_first ? " It has moved, so the merged code is checked first." : "";

  const unproven = run.criteria.filter(({ state }) => state === "failed" || state === "not-tested").length;
  const gaps = unproven > 0 ? ` Of its ${run.criteria.length} criteria, ${unproven} failed or went untested.` : "";
  const items: Item[] = [
    {
      title: "Evidence",
      isClear: (verdict === "proved" || verdict === "checked") && unproven === 0 && !proposal?.can_waive,
      text:
        verdict && !proposal?.can_waive
          ? `${VERDICT[verdict].label}. ${VERDICT[verdict].meaning}${gaps}`
          : "None for the code as it is now.",
      tab: "result",
    },
    ...findingItems(run),
    {
      title: "Open threads",
      isClear: threads === 0,
      text: threads > 0 ? `${count(threads, "thread")} not resolved.` : "None.",
      tab: "result",
    },
    {
      title: "Unsent comments",
      isClear: unsent === 0,
      text: unsent > 0 ? `${count(unsent, "comment")} that no agent has read.` : "None.",
      tab,
    },
    {
      title: "Conflicts",
      isClear: conflicts.length === 0,
      text: conflicts.length > 0 ? `With ${target}, in ${briefList(conflicts)}.` : `None with ${target}.${recheck}`,
    },
  ];

  return (
    <ul className="card divided checklist" aria-label="Before you merge">
      {items.map(({ title, isClear, text, tab }) => (
        <li key={title} data-clear={isClear}>
          {isClear ? (
            <Mark label="Clear" tone="good" icon={CircleCheck} />
          ) : (
            <Mark label="Needs a look" tone="warn" icon={TriangleAlert} />
          )}
          <strong>{title}</strong>
          <span className={isClear ? "muted" : undefined}>{text}</span>
          {!isClear && tab && (
            <button type="button" className="text-button" onClick={() => showRun(id, tab)}>
              Show
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
