import { Check, Equal, Minus, TrendingDown, TrendingUp, X } from "lucide-react";
import { useEffect, useRef } from "react";
import type { IterationView, LoopView } from "../../backend";
import { Badge, type Look, Mark } from "../../components/Badge";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import { type Cell, cellsOf, passing, trendOf } from "./progress";

const CELLS: Record<Cell, Look> = {
  passed: { label: "Passes", tone: "good", icon: Check },
  fixed: { label: "Passes now", tone: "good", icon: Check },
  failed: { label: "Fails", tone: "bad", icon: X },
  broken: { label: "Fails now", tone: "bad", icon: X },
  unnamed: { label: "Not judged", tone: "neutral", icon: Minus },
};

const TRENDS = {
  met: { tone: "good", icon: Check },
  up: { tone: "good", icon: TrendingUp },
  flat: { tone: "bad", icon: Equal },
  down: { tone: "bad", icon: TrendingDown },
  first: { tone: "warn", icon: X },
} as const;

interface Props {
  loop: LoopView;
  shown: IterationView | undefined;
  onShow(iteration: IterationView): void;
}

/** Each criterion in each iteration. A row that stays red is a plateau; a filled cell is a change. */
export function Grid({ loop, shown, onShow }: Props) {
  const { iterations, criteria } = loop;
  const trend = trendOf(loop);
  const viewport = useRef<HTMLElement>(null);
  const columns = iterations.length;
  useEffect(() => {
    if (columns > 0 && viewport.current) viewport.current.scrollLeft = viewport.current.scrollWidth;
  }, [columns]);
  return (
    <Panel title="Criteria" aside={trend && <Badge label={trend.label} {...TRENDS[trend.trend]} />}>
      {criteria.length === 0 ? (
        <p className="card card-body muted">No verdict has marked a criterion PASS or FAIL yet.</p>
      ) : (
        <Scroll label="Criteria by iteration" className="card criteria" ref={viewport}>
          <table>
            <thead>
              <tr>
                <th scope="col">Iteration</th>
                {iterations.map((it) => (
                  <th key={it.number} scope="col">
                    <button type="button" aria-current={it === shown} onClick={() => onShow(it)}>
                      {it.number}
                    </button>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {criteria.map((name) => (
                <tr key={name}>
                  <th scope="row" title={name}>
                    <span>{name}</span>
                  </th>
                  {cellsOf(name, iterations).map((cell, index) => (
                    <td key={index} data-cell={cell}>
                      <Mark {...CELLS[cell]} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
            <tfoot>
              <tr>
                <th scope="row">Passing</th>
                {iterations.map((it) => (
                  <td key={it.number}>{it.criteria.length > 0 && `${passing(it)}/${it.criteria.length}`}</td>
                ))}
              </tr>
            </tfoot>
          </table>
        </Scroll>
      )}
    </Panel>
  );
}
