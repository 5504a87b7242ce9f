import type { ArtifactView, ResponseView, TripView } from "../../backend";
import type { ArtifactKind } from "../../trip/roles";
import { type Thread, threadsOf } from "../../trip/threads";

/** A version, and what was said about it before the next one. */
export interface Generation {
  artifact: ArtifactView;
  /** Written by the third agent, to settle a disagreement. */
  moderated: boolean;
  rounds: { round: number | null; threads: Thread[]; responses: ResponseView[] }[];
}

export function lineageOf(trip: TripView, { kind, owner }: ArtifactKind): Generation[] {
  const threads = threadsOf(trip);
  return trip.artifacts
    .filter((artifact) => artifact.kind === kind)
    .map((artifact) => {
      const about = threads.filter(({ section }) => section.about === artifact.name);
      const rounds = [...new Set(about.map(({ review }) => review.round))].map((round) => {
        const own = about.filter(({ review }) => review.round === round);
        return { round, threads: own, responses: [...new Set(own.flatMap(({ response }) => response ?? []))] };
      });
      return { artifact, moderated: artifact.author !== null && artifact.author !== owner, rounds };
    });
}
