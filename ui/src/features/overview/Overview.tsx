import "./overview.css";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import { Link } from "../../markdown/Link";
import { outlineOf } from "../../runs/outline";
import type { RunProps } from "../../runs/props";
import { Amendments } from "./Amendments";
import { Costs } from "./Costs";
import { gateLine } from "./gate";
import { Judges } from "./Judges";
import { RoleCard } from "./RoleCard";
import { Steps } from "./Steps";
import { Timeline } from "./Timeline";

export function Overview({ run }: RunProps) {
  const { summary, trip, attempts } = run;
  const { cast, events, judges, steps } = outlineOf(run);
  return (
    <Scroll label="Overview" className="padded stack">
      <Steps steps={steps} />
      <Panel title="Team" aside={gateLine(run)}>
        <div className="team" data-size={cast.length}>
          {cast.map((role) => (
            <RoleCard key={role} role={role} run={run} events={events} />
          ))}
        </div>
      </Panel>
      {attempts.length > 0 && (
        <Panel title="Timeline" aside="Choose a turn to read its transcript">
          <Timeline cast={cast} attempts={attempts} />
        </Panel>
      )}
      <div className="overview-columns">
        <Panel title="Checks and reviews">
          <Judges judges={judges} />
        </Panel>
        <Panel title="Cost">
          <Costs cast={cast} attempts={attempts} scripted={summary.scripted} />
        </Panel>
      </div>
      <div className={trip ? "overview-columns" : undefined}>
        {trip && (
          <Panel title="Plan amendments">
            <Amendments trip={trip} phase={summary.trip?.phase ?? null} />
          </Panel>
        )}
        <Panel title="Instruction">
          <p className="card card-body verbatim">
            {summary.about || <span className="muted">Its documents record no instruction.</span>}
          </p>
          {(summary.issue || run.attachments.length > 0) && (
            <p className="muted given">
              {summary.issue && <Link url={summary.issue}>{summary.issue}</Link>}
              {run.attachments
                .filter((name) => name !== "issue.md")
                .map((name) => (
                  <code key={name}>{name}</code>
                ))}
            </p>
          )}
        </Panel>
      </div>
    </Scroll>
  );
}
