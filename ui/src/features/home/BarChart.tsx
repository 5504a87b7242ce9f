import { Panel } from "../../components/Panel";
import { day } from "../../text/format";
import { type Period, sumOf } from "./series";

interface Props {
  title: string;
  periods: Period[];
  /** Each series, with its colour. */
  colours: Map<string, string>;
  format(value: number): string;
}

/** Stacked bars over time. The legend has each series' total, and a bar's title its parts. */
export function BarChart({ title, periods, colours, format }: Props) {
  const highest = Math.max(...periods.map(sumOf));
  const dayOf = (period: Period | undefined): string => day(new Date(period?.start ?? 0).toISOString());
  const totalOf = (series: string): number => periods.reduce((sum, { values }) => sum + (values.get(series) ?? 0), 0);
  const describe = (period: Period): string =>
    `${dayOf(period)}: ${[...period.values].map(([series, value]) => `${series} ${format(value)}`).join(", ") || "none"}`;

  return (
    <Panel title={title}>
      <figure className="card card-body chart">
        <p className="muted">{highest > 0 ? format(highest) : "Nothing in this time"}</p>
        <div className="bars">
          {periods.map((period) => (
            <div key={period.start} role="img" aria-label={describe(period)} title={describe(period)}>
              {[...colours].map(([series, colour]) => (
                <span
                  key={series}
                  style={{
                    height: `${(100 * (period.values.get(series) ?? 0)) / (highest || 1)}%`,
                    background: colour,
                  }}
                />
              ))}
            </div>
          ))}
        </div>
        <p className="row muted">
          {dayOf(periods[0])}
          <span className="push">Today</span>
        </p>
        <figcaption>
          {[...colours]
            .filter(([series]) => totalOf(series) > 0)
            .map(([series, colour]) => (
              <span key={series} className="row">
                <span className="swatch" style={{ background: colour }} />
                {series} <strong>{format(totalOf(series))}</strong>
              </span>
            ))}
        </figcaption>
      </figure>
    </Panel>
  );
}
