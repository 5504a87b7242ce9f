import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { Button } from "../../components/Button";
import { Panel } from "../../components/Panel";
import type { RunProps } from "../../runs/props";
import { roleTitle } from "../../runs/roles";
import { placeOf, stands } from "./looks";
import { PluginFindingCard } from "./PluginFindingCard";
import { WaiverButton } from "./Waivers";

const PAGE = 50;

/** What plugins have found in a run: what still holds, then the rest, each newest first. */
export function RunFindings({ id, run: { findings } }: RunProps) {
  const { showTab } = useMoves();
  const [limit, setLimit] = useState(PAGE);
  const open = findings.filter(stands).length;
  const waived = findings.filter((it) => it.waiver).length;
  const counts = [`${open} open`, waived > 0 && `${waived} waived`, `${findings.length - open - waived} resolved`];
  const ordered = findings.toReversed().sort((a, b) => Number(b.open) - Number(a.open));
  return (
    <Panel title="Plugin findings" aside={counts.filter(Boolean).join(", ")}>
      <div className="threads">
        {ordered.slice(0, limit).map((found, index) => {
          const { finding, open, quote, document, role, turn, waiver } = found;
          const place = placeOf(finding);
          return (
            <PluginFindingCard key={index} finding={finding} resolved={!open} quote={quote} waiver={waiver}>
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
              <WaiverButton id={id} found={found} />
            </PluginFindingCard>
          );
        })}
        {ordered.length > limit && <Button onClick={() => setLimit(limit + PAGE)}>Show more</Button>}
      </div>
    </Panel>
  );
}
