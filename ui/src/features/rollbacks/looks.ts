import { CircleDashed, CircleHelp, Minus, ThumbsDown, ThumbsUp, Undo2, Vote, X } from "lucide-react";
import type { Look } from "../../components/Badge";
import { capitalize } from "../../text/format";
import type { Seat } from "./tally";

export const STANCES: Record<Seat["stance"], Look> = {
  proposed: { label: "Proposed it", tone: "good", icon: ThumbsUp },
  supports: { label: "Supports", tone: "good", icon: ThumbsUp },
  opposes: { label: "Opposes", tone: "bad", icon: ThumbsDown },
  unclear: { label: "No clear vote", tone: "neutral", icon: CircleHelp },
  absent: { label: "Has not voted", tone: "neutral", icon: CircleDashed },
};

export function statusLook(status: string): Look {
  if (status === "proposed") return { label: "Voting", tone: "warn", icon: Vote };
  if (status === "approved") return { label: "Passed", tone: "active", icon: Undo2 };
  if (status === "rejected") return { label: "Voted down", tone: "neutral", icon: X };
  return { label: capitalize(status), tone: "neutral", icon: Minus };
}
