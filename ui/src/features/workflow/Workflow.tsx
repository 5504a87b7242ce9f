import "./workflow.css";
import { useMoves, usePlace } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import type { WorkflowView } from "../../backend";
import { Boundary } from "../../components/Boundary";
import { Scroll } from "../../components/Scroll";
import type { RunProps } from "../../runs/props";
import { Graph } from "./Graph";
import { StepPage } from "./StepPage";

/** The steps as a graph, beside one step's documents. The tab's focus is a step's name, or else the last to have any. */
export function Workflow({ id, run, workflow }: RunProps & { workflow: WorkflowView }) {
  const { focus } = usePlace();
  const { showTab } = useMoves();
  const { nodes, records } = workflow;
  const wanted = focus ?? records.findLast(({ step }) => step !== "")?.step;
  const index = Math.max(
    0,
    nodes.findIndex(({ name }) => name === wanted),
  );
  const node = nodes[index];
  const show = (step: string | undefined): void => showTab("workflow", step ?? node?.name);
  useShortcuts({ "]": () => show(nodes[index + 1]?.name), "[": () => show(nodes[index - 1]?.name) });

  return (
    <div className="workflow">
      <Scroll label="Graph" className="padded">
        <Graph run={run} workflow={workflow} shown={node?.name} onShow={show} />
      </Scroll>
      <Boundary name="This step" key={node?.name}>
        {node && <StepPage id={id} run={run} workflow={workflow} node={node} />}
      </Boundary>
    </div>
  );
}
