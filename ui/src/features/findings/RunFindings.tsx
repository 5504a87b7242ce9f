import { useState } from "react";
import { useMoves } from "../../app/navigation";
import type { RunFinding } from "../../backend";
import { Button } from "../../components/Button";
import { Panel } from "../../components/Panel";
import { roleTitle } from "../../runs/roles";
import { placeOf } from "./looks";
import { PluginFindingCard } from "./PluginFindingCard";

const PAGE = 50;

/** What plugins have found in a run: what still holds, then the rest, each newest first. */
export function RunFindings({ findings }: { findings: RunFinding[] }) {
  const { showTab } = useMoves();
  const [limit, setLimit] = useState(PAGE);
  const open = findings.filter((it) => it.open).length;
  const ordered = findings.toReversed().sort((a, b) => Number(b.open) - Number(a.open));
  return (
    <Panel title="Plugin findings" aside={`${open} open, ${findings.length - open} resolved`}>
      <div className="threads">
        {ordered.slice(0, limit).map(({ finding, open, quote, document, role, turn }, index) => {
          const place = placeOf(finding);
          return (
            <PluginFindingCard key={index} finding={finding} resolved={!open} quote={quote}>
              {place && open && !document ? (
                <button type="button" className="text-button truncate" onClick={() => showTab("changes", place)}>
                  {place}
                </button>
              ) : (
                <small className="truncate">{place}</small>
              )}
              <small className="muted" title={turn}>
                {roleTitle(role)}
              </small>
            </PluginFindingCard>
          );
        })}
        {ordered.length > limit && <Button onClick={() => setLimit(limit + PAGE)}>Show more</Button>}
      </div>
    </Panel>
  );
}
