import { useVirtualizer } from "@tanstack/react-virtual";
import { type Dispatch, type SetStateAction, useCallback, useMemo, useRef } from "react";
import { Scroll } from "../../components/Scroll";
import { useNow } from "../../components/useNow";
import { useRowLimit } from "../../components/useRowLimit";
import { inHeldOrder, useSteady } from "../../components/useSteady";
import type { QueuedRun } from "../sidebar/queue";
import { RunRows } from "./RunRows";
import type { Landing } from "./useLanding";

/** As in `home.css`. Every run has the same height, so a change to one moves no other. */
const RUN_HEIGHT = 57;
const COLUMNS = ["Run", "Status", "Evidence", "Size", "Age", "Cost"];

interface Props {
  runs: QueuedRun[];
  landings: Map<string, Landing>;
  /** The keys of the selected runs, in the order in which they were selected. */
  selection: string[];
  onSelect: Dispatch<SetStateAction<string[]>>;
}

/** Draws only the runs in view, and keeps their order while the pointer is over them. */
export function RunTable({ runs: latest, landings, selection, onSelect }: Props) {
  const { held, area } = useSteady(latest);
  const runs = useMemo(() => inHeldOrder(held, latest), [held, latest]);
  const now = useNow(true, 60_000);
  const viewport = useRef<HTMLElement>(null);
  const rows = useVirtualizer({
    count: runs.length,
    getScrollElement: () => viewport.current,
    estimateSize: () => RUN_HEIGHT,
    overscan: 2,
  });
  const drawn = rows.getVirtualItems().slice(0, useRowLimit(0, 2));

  const selected = new Set(selection);
  const areAllSelected = runs.every(({ key }) => selected.has(key));
  const toggle = useCallback(
    (key: string) => onSelect((keys) => (keys.includes(key) ? keys.filter((other) => other !== key) : [...keys, key])),
    [onSelect],
  );

  return (
    <Scroll label="All runs" ref={viewport} {...area}>
      <div style={{ minHeight: rows.getTotalSize() }}>
        <table className="runs">
          <thead>
            <tr>
              <th scope="col">
                <input
                  type="checkbox"
                  name="all"
                  aria-label="Select all runs"
                  checked={areAllSelected}
                  onChange={() => onSelect(areAllSelected ? [] : runs.map(({ key }) => key))}
                />
              </th>
              {COLUMNS.map((title) => (
                <th key={title} scope="col" data-column={title}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody aria-hidden>
            <tr style={{ height: drawn[0]?.start ?? 0 }} />
          </tbody>
          {drawn
            .flatMap(({ index }) => runs[index] ?? [])
            .map((run) => (
              <RunRows
                key={run.key}
                run={run}
                landing={landings.get(run.key)}
                now={now}
                isSelected={selected.has(run.key)}
                onToggle={toggle}
              />
            ))}
        </table>
      </div>
    </Scroll>
  );
}
