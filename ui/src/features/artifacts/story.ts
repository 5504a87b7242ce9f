import type { ArtifactView, RollbackView, TripView } from "../../backend";
import { ARTIFACT_KINDS } from "../../trip/roles";
import { type Generation, lineageOf } from "./lineage";

export type Remarks = Generation["rounds"][number];

/** What happened to one artifact in one stage. */
export interface Lane {
  versions: { generation: Generation; previous: ArtifactView | undefined }[];
  remarks: Remarks[];
}

/** One row of the history: the three artifacts at the same moment, or a rollback across all of them. */
interface Stage {
  label: string;
  lanes: Lane[];
  rollback?: RollbackView;
}

/** The number of the rollback that had this version drafted. */
export function rollbackBehind({ origin }: ArtifactView): number | null {
  const number = /rollback[ -]v?(\d+)/i.exec(origin ?? "")?.[1];
  return number ? Number(number) : null;
}

/** The plan's history in order. A stage's place is its plan (the rollback that began it), its round and its step. */
export function storyOf(trip: TripView): Stage[] {
  type Order = [plan: number, round: number, step: number];
  const stages = new Map<string, Stage & { order: Order }>();
  const stageAt = (order: Order, label: string): Stage => {
    const stage = stages.get(String(order)) ?? {
      order,
      label,
      lanes: ARTIFACT_KINDS.map(() => ({ versions: [], remarks: [] })),
    };
    stages.set(String(order), stage);
    return stage;
  };

  for (const rollback of trip.rollbacks) stageAt([rollback.number, -1, 0], "Vote").rollback = rollback;
  for (const [lane, kind] of ARTIFACT_KINDS.entries()) {
    let plan = 0;
    let round = 0;
    let previous: ArtifactView | undefined;
    for (const generation of lineageOf(trip, kind)) {
      const rollback = rollbackBehind(generation.artifact);
      if (rollback !== null) [plan, round] = [rollback, 0];
      const drafted = rollback !== null || !previous;
      const stage = stageAt([plan, round, drafted ? 0 : 2], drafted ? (plan > 0 ? "Redraft" : "Draft") : "Revision");
      stage.lanes[lane]?.versions.push({ generation, previous });
      for (const remarks of generation.rounds) {
        round = remarks.round ?? round;
        stageAt([plan, round, 1], round > 0 ? `Round ${round}` : "Review").lanes[lane]?.remarks.push(remarks);
      }
      previous = generation.artifact;
    }
  }
  return [...stages.values()].sort(({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
}

/** What lies between two versions of one artifact: the requests for revision with their answers, and rollbacks. */
export function reasonsBetween(trip: TripView, from: ArtifactView, to: ArtifactView): (Remarks | RollbackView)[] {
  const kind = ARTIFACT_KINDS.find((it) => it.kind === to.kind);
  const [low, high] = [Math.min(from.version, to.version), Math.max(from.version, to.version)];
  return (kind ? lineageOf(trip, kind) : []).flatMap(({ artifact, rounds }) => {
    const { version } = artifact;
    const rollbacks = trip.rollbacks.filter(({ number }) => number === rollbackBehind(artifact));
    const requests = rounds
      .map((it) => ({ ...it, threads: it.threads.filter(({ section }) => section.decision === "request-revision") }))
      .filter(({ threads }) => threads.length > 0);
    return [
      ...(low < version && version <= high ? rollbacks : []),
      ...(low <= version && version < high ? requests : []),
    ];
  });
}
