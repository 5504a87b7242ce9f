export const TEAM = ["planner", "architect", "constructor"] as const;
export const ROLES = [...TEAM, "lead", "person"] as const;

/** The kinds of artifact, each with the role that writes it. */
export const ARTIFACT_KINDS = [
  { kind: "direction", owner: "planner" },
  { kind: "model", owner: "architect" },
  { kind: "design", owner: "constructor" },
] as const;
export type ArtifactKind = (typeof ARTIFACT_KINDS)[number];
