import type { Event, TripView } from "../backend";
import type { Outline } from "../runs/outline";
import { TRIPDECK, toRole } from "../runs/roles";
import { documentsOf } from "./documents";
import { TEAM } from "./roles";
import { verdictsOf } from "./verdicts";

const BY_LEAD_AGENT = ["followup-handled", "followup-routed"];

/** Tripdeck leads its own trips. An agent is the lead there only to answer a follow-up. */
function withTripdeck(event: Event): Event {
  const isTripdeck = toRole(event.agent) === "lead" && !BY_LEAD_AGENT.includes(event.event);
  return isTripdeck ? { ...event, agent: TRIPDECK } : event;
}

export function tripOutline(trip: TripView, isOwn: boolean): Outline {
  const { steps, events } = trip;
  return {
    steps,
    events: isOwn ? events.map(withTripdeck) : events,
    cast: TEAM,
    builder: "the Constructor",
    documents: documentsOf(trip),
    judges: verdictsOf(trip),
  };
}
