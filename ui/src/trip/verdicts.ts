import type { TripView } from "../backend";
import { resultLook } from "../runs/badges";
import type { Judge, Verdict } from "../runs/outline";
import { briefDecisionLook } from "./looks";

function latestReport(trip: TripView, kind: string): Verdict | undefined {
  const report = trip.reports.findLast((it) => it.kind === kind);
  return report && { ...report, look: resultLook(report.result ?? "No clear result") };
}

function latestCodeReview(trip: TripView): Verdict | undefined {
  const review = trip.reviews.findLast(({ round, reviewer }) => round === null && reviewer === "architect");
  const decision = review?.sections.find(({ about }) => about === "code")?.decision ?? null;
  return review && { path: review.path, look: briefDecisionLook(decision), current: review.current };
}

/** The latest word of each judge of the code. */
export function verdictsOf(trip: TripView): Judge[] {
  return [
    { title: "Checks", by: "Run by Tripdeck", verdict: latestReport(trip, "checks") },
    { title: "Code review", by: "By the Architect", verdict: latestCodeReview(trip) },
    { title: "End-to-end test", by: "By the Planner", verdict: latestReport(trip, "test") },
  ];
}
