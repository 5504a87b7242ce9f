import { Circle, CircleCheck, CircleDot, CircleMinus } from "lucide-react";
import type { StepState, StepView } from "../../backend";
import { type Look, Mark } from "../../components/Badge";

export const STEP_LOOKS: Record<StepState, Look> = {
  done: { label: "Done", tone: "good", icon: CircleCheck },
  current: { label: "Current step", tone: "active", icon: CircleDot },
  skipped: { label: "Not needed", tone: "neutral", icon: CircleMinus },
  pending: { label: "To come", tone: "neutral", icon: Circle },
};

export function Steps({ steps }: { steps: StepView[] }) {
  return (
    <ol className="steps" aria-label="Steps">
      {steps.map(({ label, state }) => (
        <li key={label} data-state={state} aria-current={state === "current" ? "step" : undefined}>
          <Mark {...STEP_LOOKS[state]} />
          {label}
        </li>
      ))}
    </ol>
  );
}
