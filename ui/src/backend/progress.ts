import { useEffect, useEffectEvent, useState } from "react";
import type { RunId } from ".";

/** What an operation that this window asked for is doing. */
export interface Step {
  run: RunId;
  text: string;
}

const listeners = new Set<(step: Step) => void>();

export function reportStep(step: Step): void {
  for (const listener of listeners) listener(step);
}

/** The latest step of an action, for as long as that is under way. No event marks the end, and one may come after it. */
export function useStep(isUnderWay: boolean, concerns: (run: RunId) => boolean): Step | null {
  const [step, setStep] = useState<Step | null>(null);
  if (step && !isUnderWay) setStep(null);

  const onStep = useEffectEvent((next: Step) => {
    if (isUnderWay && concerns(next.run)) setStep(next);
  });
  useEffect(() => {
    const listener = (next: Step): void => onStep(next);
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, []);
  return step;
}
