import type { ArtifactView, RunDetail } from "../../backend";
import { ARTIFACT_KINDS } from "../../trip/roles";

/** One document of a plan, with every version of it. */
export interface PlanPart {
  kind: string;
  owner: string;
  /** What such a document says. */
  about: string;
  versions: Pick<ArtifactView, "path" | "name" | "version" | "author" | "status" | "origin" | "body">[];
}

/** A trip's three artifacts, or a ticket's one plan. */
export function partsOf({ trip, ticket }: RunDetail): PlanPart[] {
  if (trip)
    return ARTIFACT_KINDS.map((part) => ({
      ...part,
      versions: trip.artifacts.filter(({ kind }) => kind === part.kind),
    }));
  const plans = ticket?.files.filter(({ kind }) => kind === "plan") ?? [];
  const versions = plans.map(({ path, body, author }) => ({
    path,
    body,
    author,
    name: "plan",
    version: 1,
    status: null,
    origin: null,
  }));
  return [
    { kind: "plan", owner: "architect", about: "What to build, with the requirements that QA must prove", versions },
  ];
}

/** The latest version of the part that a comment is on, since an answer may have brought a new one. */
export function latestName(parts: PlanPart[], on: string): string {
  return parts.find(({ kind }) => on.startsWith(kind))?.versions.at(-1)?.name ?? on;
}
