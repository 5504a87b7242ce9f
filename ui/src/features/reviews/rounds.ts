import type { Decision, ResponseView, ReviewView, TripView } from "../../backend";
import { ARTIFACT_KINDS, ROLES } from "../../trip/roles";
import { type Thread, threadsOf } from "../../trip/threads";

export interface RoundOfReviews {
  number: number;
  reviews: ReviewView[];
  /** Reviews in which no decision could be read, and responses that belong to no thread. */
  loose: { reviews: ReviewView[]; responses: ResponseView[] };
  /** The names of the artifacts under review: direction, then model, then design. */
  subjects: string[];
  threads: Thread[];
  /** `null` where a decision could not be read, since that is no approval. */
  outcome: Decision | null;
}

function outcomeOf(reviews: ReviewView[]): Decision | null {
  const decisions = reviews.flatMap(({ sections }) =>
    sections.length > 0 ? sections.map((it) => it.decision) : [null],
  );
  if (decisions.includes("request-revision")) return "request-revision";
  return decisions.includes(null) ? null : "approve";
}

export function roundsOf(trip: TripView): RoundOfReviews[] {
  const kindRank = (name: string): number => ARTIFACT_KINDS.findIndex(({ kind }) => name.startsWith(kind));
  const roleRank = ({ reviewer }: ReviewView): number => (ROLES as readonly string[]).indexOf(reviewer);
  const ordered = { ...trip, reviews: [...trip.reviews].sort((a, b) => roleRank(a) - roleRank(b)) };
  const all = threadsOf(ordered);
  return [...new Set(trip.reviews.flatMap(({ round }) => round ?? []))].map((number) => {
    const threads = all.filter(({ review }) => review.round === number);
    const reviews = ordered.reviews.filter(({ round }) => round === number);
    return {
      number,
      reviews: reviews.filter(({ sections }) => sections.length > 0),
      loose: {
        reviews: reviews.filter(({ sections }) => sections.length === 0),
        responses: trip.responses.filter(
          (it) => it.round === number && !threads.some(({ response }) => response === it),
        ),
      },
      subjects: [...new Set(threads.map(({ section }) => section.about))].sort((a, b) => kindRank(a) - kindRank(b)),
      threads,
      outcome: outcomeOf(reviews),
    };
  });
}
