import { CircleCheck, CircleDashed, CircleHelp, OctagonAlert, RefreshCw, UserCheck, Wrench } from "lucide-react";
import type { IterationView } from "../backend";
import type { Look } from "../components/Badge";

export function verdictLook({ verdict, scope }: Pick<IterationView, "verdict" | "scope">): Look {
  switch (verdict) {
    case "SHIP":
      return { label: "Ship", tone: "good", icon: CircleCheck };
    case "ITERATE":
      return scope?.startsWith("local")
        ? { label: "Repair", tone: "warn", icon: Wrench }
        : { label: scope === "design" ? "Redesign" : "Iterate", tone: "warn", icon: RefreshCw };
    case "NEEDS_HUMAN":
      return { label: "Human check", tone: "active", icon: UserCheck };
    case "BLOCKED":
      return { label: "Blocked", tone: "bad", icon: OctagonAlert };
    case null:
      return { label: "No verdict", tone: "neutral", icon: CircleDashed };
    default:
      return { label: verdict, tone: "neutral", icon: CircleHelp };
  }
}
