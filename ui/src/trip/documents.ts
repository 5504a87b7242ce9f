import type { ReportView, ReviewView, TripView } from "../backend";
import type { RunDocument } from "../runs/outline";
import { TRIPDECK } from "../runs/roles";
import { capitalize } from "../text/format";

export function reviewTitle({ reviewer, round, number }: ReviewView): string {
  const whose = reviewer === "person" ? "Your" : `${capitalize(reviewer)}'s`;
  if (round !== null) return `${whose} review, round ${round}`;
  if (number === null) return `${whose} review`;
  return reviewer === "person" ? `Your code review ${number}` : `Code review ${number}`;
}

export function documentsOf(trip: TripView): RunDocument[] {
  const entry = ({ path, body }: { path: string; body: string }, title: string, author: string | null) => ({
    path,
    title,
    author,
    body,
  });
  return [
    ...trip.artifacts.map((it) => entry(it, `${capitalize(it.kind)} v${it.version}`, it.author)),
    ...trip.reviews.map((it) => entry(it, reviewTitle(it), it.reviewer)),
    ...trip.responses.map((it) => entry(it, `Response to ${capitalize(it.reviewer)}, round ${it.round}`, it.author)),
    ...trip.rollbacks.flatMap((it) => [
      entry(it, `Rollback ${it.number}`, it.proposer),
      ...it.votes.map((vote) => entry(vote, `Vote on rollback ${it.number}`, vote.voter)),
    ]),
    ...trip.reports.map((it) => entry(it, it.title, authorOfReport(it))),
  ];
}

/** The report of the checks names the lead, which there is Tripdeck. */
export function authorOfReport({ kind, author }: ReportView): string | null {
  return kind === "checks" ? TRIPDECK : author;
}
