import type { Figures } from "../../backend";
import { costCell } from "../../text/format";

const COLUMNS: Record<string, (figures: Figures) => string | number | undefined> = {
  Runs: ({ runs }) => runs,
  Landed: ({ landed }) => landed,
  Disputed: ({ disputed }) => disputed,
  Reverted: ({ reverted }) => reverted,
  "Turns each": ({ turns_each }) => turns_each?.toFixed(1),
  "Minutes each": ({ minutes_each }) => minutes_each?.toFixed(1),
  "Cost each": ({ usd_each, cost_partial }) => (usd_each === null ? undefined : costCell(usd_each, cost_partial)),
};

/** `groups` has the figures by what they are grouped by, such as the kind of run. */
export function FiguresTable({ groups }: { groups: Record<string, Figures[]> }) {
  return (
    <table className="figures">
      {Object.entries(groups).map(([title, rows]) => (
        <tbody key={title}>
          <tr className="muted">
            {[title, ...Object.keys(COLUMNS)].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
          {rows.map((figures) => (
            <tr key={figures.name}>
              <th scope="row">{figures.name}</th>
              {Object.entries(COLUMNS).map(([heading, read]) => (
                <td key={heading}>{read(figures) ?? "–"}</td>
              ))}
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}
