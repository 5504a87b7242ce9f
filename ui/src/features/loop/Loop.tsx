import "./loop.css";
import { CircleDot, Target, UserCheck } from "lucide-react";
import { useMoves, usePlace } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import type { IterationView, LoopView } from "../../backend";
import { Badge, type Look } from "../../components/Badge";
import { Boundary } from "../../components/Boundary";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import { verdictLook } from "../../loop/looks";
import { Markdown } from "../../markdown/Markdown";
import type { RunProps } from "../../runs/props";
import { gist } from "../../text/gist";
import { Screenshots } from "../hands-on/Screenshots";
import { gateLine } from "../overview/gate";
import { Grid } from "./Grid";
import { Goal, IterationPage } from "./IterationPage";

const GOAL = "goal";
const UNDER_WAY: Look = { label: "Under way", tone: "active", icon: CircleDot };

/** How the loop is getting on, beside one iteration's texts. The tab's focus is the goal or an iteration's number. */
export function Loop({ id, run, loop }: RunProps & { loop: LoopView }) {
  const { focus } = usePlace();
  const { showTab } = useMoves();
  const { iterations } = loop;
  const latest = iterations.findLast(({ evaluation, report, plan }) => evaluation ?? report ?? plan);
  const shown = focus === GOAL ? undefined : (iterations.find(({ number }) => String(number) === focus) ?? latest);
  // An iteration that was evaluated again shows only its latest pictures.
  const pictured = run.attempts.findLast(
    ({ turn }) =>
      turn.split("-")[1] === String(shown?.number) && run.screenshots.some((picture) => picture.turn === turn),
  );
  const show = (iteration: IterationView | undefined): void => showTab("loop", String(iteration?.number ?? GOAL));
  const index = shown ? iterations.indexOf(shown) : -1;
  useShortcuts({ "]": () => show(iterations[index + 1] ?? shown), "[": () => show(iterations[index - 1]) });
  const running = run.summary.status === "running";
  const lookOf = (it: IterationView): Look =>
    running && !it.verdict && it === iterations.at(-1) ? UNDER_WAY : verdictLook(it);

  return (
    <div className="loop">
      <Scroll label="Progress" className="padded stack">
        {run.summary.needs === "human-check" && (
          <section className="card human-check" aria-label="Your check">
            <header>
              <UserCheck aria-hidden />
              <h2>Your check</h2>
            </header>
            <div className="card-body">
              <Markdown text={loop.human_check ?? "The verdict names no steps. Read it, then confirm or redirect."} />
            </div>
          </section>
        )}
        <Grid loop={loop} shown={shown} onShow={show} />
        <Panel title="Iterations" aside={running && gateLine(run)}>
          <ul className="card divided iterations">
            {iterations.toReversed().map((it) => (
              <li key={it.number}>
                <button type="button" className="list-item" aria-current={it === shown} onClick={() => show(it)}>
                  <span className="ordinal">{it.number}</span>
                  <span className="truncate">
                    {it.repair ? "Repair of a few files" : "Plan and build"}
                    <small>{(it.repair || !it.summary) && it.report ? gist(it.report) : it.summary}</small>
                  </span>
                  <Badge {...lookOf(it)} />
                </button>
              </li>
            ))}
            <li>
              <button type="button" className="list-item" aria-current={!shown} onClick={() => show(undefined)}>
                <span className="ordinal">
                  <Target aria-hidden />
                </span>
                <span className="truncate">
                  Goal
                  <small>{iterations.length > 0 ? run.summary.about : "No iteration has run yet."}</small>
                </span>
              </button>
            </li>
          </ul>
        </Panel>
      </Scroll>
      <Boundary name="This text" key={shown?.number}>
        {shown ? (
          <IterationPage iteration={shown} look={lookOf(shown)}>
            <Screenshots id={id} all={run.screenshots} of={(turn) => turn === pictured?.turn} />
          </IterationPage>
        ) : (
          <Goal text={loop.goal} />
        )}
      </Boundary>
    </div>
  );
}
