import type { WorkflowNode, WorkflowView } from "../../backend";
import { Mark } from "../../components/Badge";
import type { RunProps } from "../../runs/props";
import { roleTitle } from "../../runs/roles";
import { runLook } from "../../runs/standing";
import { list } from "../../text/format";
import { STEP_LOOKS } from "../overview/Steps";
import { type Edge, edgesOf } from "./edges";

/** As in `workflow.css`. */
const NODE_HEIGHT = 56;
const GAP = 18;
const LANE_WIDTH = 14;
const CORNER = 6;

export function describeNode({ kind, roles, question }: WorkflowNode): string {
  const names = roles.map(roleTitle);
  switch (kind) {
    case "build":
      return `${list(names)} writes code`;
    case "report":
      return `${list(names)} writes a report`;
    case "race":
      return `${names.length - 1} build apart, and ${names.at(-1)} chooses`;
    case "checks":
      return "The checks must pass";
    case "failing-checks":
      return "A check must fail";
    case "judge":
      return `${list(names)} must approve`;
    case "ask":
      return `Asks you: ${question}`;
  }
}

function pathOf({ from, to, lane }: Edge, width: number): string {
  const [start, end] = [from, to].map((index) => index * (NODE_HEIGHT + GAP) + NODE_HEIGHT / 2);
  const left = width - (lane + 1.5) * LANE_WIDTH;
  return (
    `M${width} ${start} H${left + CORNER} q${-CORNER} 0 ${-CORNER} ${-CORNER} ` +
    `V${(end ?? 0) + CORNER} q0 ${-CORNER} ${CORNER} ${-CORNER} H${width - 1} m-5 -4 l5 4 l-5 4`
  );
}

interface Props extends Pick<RunProps, "run"> {
  workflow: WorkflowView;
  shown: string | undefined;
  onShow(step: string): void;
}

/** The steps from top to bottom, with an arrow from each to where its failures go. */
export function Graph({ run: { summary, attempts }, workflow: { nodes, steps, failures }, shown, onShow }: Props) {
  const hasFailed = ({ from }: Edge): boolean => (failures[from] ?? 0) > 0;
  // Those that were taken are drawn last, over the others.
  const edges = edgesOf(nodes).toSorted((one, other) => Number(hasFailed(one)) - Number(hasFailed(other)));
  const width = (Math.max(0, ...edges.map(({ lane }) => lane)) + 2) * LANE_WIDTH;
  const working = attempts.filter(({ state, agent }) => state === "running" && agent !== null);

  return (
    <div className="flow">
      <svg width={width} height={nodes.length * (NODE_HEIGHT + GAP) - GAP} aria-hidden="true">
        {edges.map((edge) => (
          <path key={edge.from} d={pathOf(edge, width)} data-taken={hasFailed(edge)} />
        ))}
      </svg>
      <ol aria-label="Steps of the workflow">
        {nodes.map((node, index) => {
          const state = steps[index]?.state ?? "pending";
          const busy = working.filter(({ task }) => task === node.name).map(({ role }) => roleTitle(role));
          const failed = failures[index] ?? 0;
          const look = state === "current" && summary.status !== "running" ? runLook(summary) : STEP_LOOKS[state];
          return (
            <li key={node.name}>
              <button
                type="button"
                className="card"
                data-step={node.name}
                data-state={state}
                aria-pressed={node.name === shown}
                title={node.on_fail ? `A failure goes back to ${node.on_fail}` : undefined}
                onClick={() => onShow(node.name)}
              >
                <Mark {...look} />
                <strong className="truncate">{node.name}</strong>
                {failed > 0 && (
                  <small data-tone="warn">
                    Failed {failed} of {node.max}
                  </small>
                )}
                <span className="truncate muted">
                  {busy.length > 0 ? `Working: ${list(busy)}` : describeNode(node)}
                </span>
              </button>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
