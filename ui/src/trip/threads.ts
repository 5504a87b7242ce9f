import type { ResponseView, ReviewSection, ReviewView, TripView } from "../backend";
import { ARTIFACT_KINDS } from "./roles";

/** What one reviewer said about one artifact, and what its author answered. */
export interface Thread {
  review: ReviewView;
  section: ReviewSection;
  response: ResponseView | null;
}

/** Other tools answer "the team" at once and name no artifact; the author and the round still tell. */
function answers(response: ResponseView, review: ReviewView, section: ReviewSection): boolean {
  if (response.round !== review.round) return false;
  const owner = ARTIFACT_KINDS.find(({ kind }) => section.about.startsWith(`${kind}-`))?.owner;
  const sameArtifact = response.about === null ? response.author === owner : response.about === section.about;
  const toEveryone = ["team", "reviewers"].includes(response.reviewer) && section.decision === "request-revision";
  return sameArtifact && (response.reviewer === review.reviewer || toEveryone);
}

export function threadsOf(trip: TripView): Thread[] {
  return trip.reviews.flatMap((review) =>
    review.sections.map((section) => ({
      review,
      section,
      response: trip.responses.find((response) => answers(response, review, section)) ?? null,
    })),
  );
}
