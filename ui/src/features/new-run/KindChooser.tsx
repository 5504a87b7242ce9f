import { useQuery } from "@tanstack/react-query";
import type { RunOutcome } from "../../backend";
import { outcomesQuery } from "../../backend/queries";
import { CHOICES, type Choice } from "../../runs/kinds";
import { costOf } from "../../runs/outcomes";
import { dollars } from "../../text/format";

/** The median cost of the finished runs of one kind. */
function usualCost(outcomes: RunOutcome[], kind: Choice): number | undefined {
  const finished = outcomes.filter(
    (it) => it.kind === kind && it.costs.length > 0 && ["merged", "done"].includes(it.fate),
  );
  const costs = finished.map(costOf).sort((one, other) => one - other);
  return costs[Math.floor(costs.length / 2)];
}

/** The kinds of run, each with what it is for and what it has cost in this repository. */
export function KindChooser({ root, value, onChange }: { root: string; value: Choice; onChange(value: Choice): void }) {
  const outcomes = useQuery(outcomesQuery(root)).data ?? [];

  return (
    <fieldset className="kinds" aria-label="Kind of run">
      {CHOICES.map(({ value: kind, title, purpose, turns }) => {
        const cost = usualCost(outcomes, kind);
        return (
          <button
            key={kind}
            type="button"
            className="card"
            aria-pressed={kind === value}
            onClick={() => onChange(kind)}
          >
            <strong>{title}</strong>
            <span className="muted">{purpose}</span>
            <small>From {turns} turns</small>
            <small>{cost !== undefined && `Usually ${dollars(cost)} here`}</small>
          </button>
        );
      })}
    </fieldset>
  );
}
