import type { ArtifactView } from "../../backend";

/** Two versions of one kind of artifact, by name. */
export interface Pair {
  kind: string;
  from: string;
  to: string;
}

/** A version and the one before it. */
export function pairEndingAt(artifacts: ArtifactView[], to: ArtifactView): Pair | null {
  const from = artifacts.findLast(({ kind, version }) => kind === to.kind && version < to.version);
  return from ? { kind: to.kind, from: from.name, to: to.name } : null;
}

/** The last change to any of these artifacts, if one was ever revised. */
export function defaultPair(artifacts: ArtifactView[]): Pair | null {
  return artifacts.map((artifact) => pairEndingAt(artifacts, artifact)).findLast((pair) => pair !== null) ?? null;
}
