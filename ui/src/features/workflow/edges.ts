import type { WorkflowNode } from "../../backend";

/** The way from a step back to the one that its failures go to, each by its index. */
export interface Edge {
  from: number;
  to: number;
  /** Its distance from the steps, from 0. */
  lane: number;
}

/** Edges to one step share a lane. Those to different steps share one only where they do not meet. */
export function edgesOf(nodes: Pick<WorkflowNode, "name" | "on_fail">[]): Edge[] {
  const edges: Edge[] = [];
  for (const [to, { name }] of [...nodes.entries()].toReversed()) {
    const sources = nodes.flatMap(({ on_fail }, index) => (on_fail === name ? [index] : []));
    const met = edges.filter((edge) => edge.to <= Math.max(...sources));
    const lane = Math.max(-1, ...met.map((edge) => edge.lane)) + 1;
    edges.push(...sources.map((from) => ({ from, to, lane })));
  }
  return edges;
}
