import type { TripView } from "../backend";
import type { Outline } from "../runs/outline";

import { documentsOf } from "./documents";
import { TEAM } from "./roles";
import { verdictsOf } from "./verdicts";

export function tripOutline(trip: TripView): Outline {
  const { steps, events } = trip;
  return {
    steps,
    events,
    cast: TEAM,
    builder: "the Constructor",
    documents: documentsOf(trip),
    judges: verdictsOf(trip),
  };
}
