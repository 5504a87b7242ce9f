export const TEAM = ["planner", "architect", "constructor"] as const;
export const ROLES = [...TEAM, "lead", "person"] as const;

/** The kinds of artifact, each with the role that writes it. */
export const ARTIFACT_KINDS = [
  { kind: "direction", owner: "planner", about: "What to build and for whom, with the acceptance criteria" },
  { kind: "model", owner: "architect", about: "The concepts, and which part of the code owns each" },
  { kind: "design", owner: "constructor", about: "The steps, files and tests that build it" },
] as const;
export type ArtifactKind = (typeof ARTIFACT_KINDS)[number];
