import type { Concern, Remark, ReviewView, RunDetail, RunFinding, TripView } from "../../backend";
import { placesIn } from "../../runs/places";
import { splitQuote } from "../../text/gist";

interface Spot {
  path: string;
  /** `null` for the file as a whole. */
  lines: [first: number, last: number] | null;
}

/** A code review's concern, at one of the places that it names. */
interface ReviewFinding extends Spot, Concern {
  review: ReviewView;
}

export type Finding = ReviewFinding | (Spot & ({ byPlugin: RunFinding } | { remark: Remark }));

/** A user's comment opens with its place, which may be a whole file. */
const OPENING = /^\s*`([^`\n]+)`\s*\n/;

function findingsIn({ concern, proposal }: Concern, review: ReviewView): ReviewFinding[] {
  const opening = review.reviewer === "person" ? OPENING.exec(concern) : null;
  if (!opening?.[1]) return placesIn(concern).map((place) => ({ ...place, concern, proposal, review }));
  const [place = { path: opening[1], lines: null }] = placesIn(opening[0]);
  // Beside its lines it needs no quote of them, until they change.
  const words = concern.slice(opening[0].length);
  return [{ ...place, concern: review.current ? splitQuote(words).rest : words, proposal, review }];
}

/** A concern that a later review repeats word for word is there once, as the later one. */
export function reviewFindingsOf(trip: TripView): ReviewFinding[] {
  const all = trip.reviews
    .filter(({ round }) => round === null)
    .flatMap((review) => review.sections.flatMap(({ concerns }) => concerns.flatMap((it) => findingsIn(it, review))));
  return [...new Map(all.map((it) => [JSON.stringify([it.path, it.lines, it.concern]), it])).values()];
}

/** What belongs on the lines of the code. A plugin's finding leaves once it is resolved, as its line may be gone. */
export function findingsOf({ trip, findings, remarks }: Pick<RunDetail, "trip" | "findings" | "remarks">): Finding[] {
  const byPlugins = findings.flatMap((found): Finding[] => {
    const { finding, open, document } = found;
    const { file, line } = finding;
    return open && !document && file ? [{ path: file, lines: line ? [line, line] : null, byPlugin: found }] : [];
  });
  const byColleagues = remarks.flatMap((remark) =>
    remark.path ? [{ path: remark.path, lines: remark.lines, remark }] : [],
  );
  return [...byColleagues, ...byPlugins, ...(trip ? reviewFindingsOf(trip) : [])];
}
