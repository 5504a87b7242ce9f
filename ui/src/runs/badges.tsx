import {
  Check,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleStop,
  Drama,
  GitMerge,
  History,
  Minus,
  OctagonAlert,
  PencilLine,
  Shield,
  ShieldAlert,
  ShieldCheck,
  ShieldOff,
  Undo2,
  Unplug,
  X,
} from "lucide-react";
import type { AttemptState, Status, Verdict } from "../backend";
import { Badge, type Look } from "../components/Badge";

export const STATUS: Record<Status, Look> = {
  running: { label: "Running", tone: "active", icon: CircleDot },
  done: { label: "Done", tone: "good", icon: CircleCheck },
  idle: { label: "Idle", tone: "neutral", icon: CircleDashed },
  waiting: { label: "Waiting", tone: "warn", icon: CircleAlert },
  paused: { label: "Paused", tone: "neutral", icon: CirclePause },
  blocked: { label: "Blocked", tone: "bad", icon: OctagonAlert },
  stopped: { label: "Stopped", tone: "neutral", icon: CircleStop },
  interrupted: { label: "Interrupted", tone: "bad", icon: Unplug },
};

export const VERDICT: Record<Verdict, Look & { meaning: string }> = {
  proved: {
    label: "Proved",
    tone: "good",
    icon: ShieldCheck,
    meaning:
      "A test or a check fails without the change and passes with it, and the tests that were there before still pass.",
  },
  checked: {
    label: "Checked",
    tone: "good",
    icon: Shield,
    meaning: "The checks cover the change, and the tests that were there before still pass.",
  },
  unchecked: {
    label: "Unchecked",
    tone: "warn",
    icon: ShieldOff,
    meaning: "No check covers the change, so only the reviews speak for it.",
  },
  disputed: {
    label: "Disputed",
    tone: "warn",
    icon: ShieldAlert,
    meaning: "It changes its own tests or rules, or lacks a test that it needs. That may be intended, so you decide.",
  },
};

export const MERGED: Look = { label: "Merged", tone: "active", icon: GitMerge };

export const ATTEMPT_STATE: Record<AttemptState, Look> = {
  running: { label: "Working", tone: "active", icon: CircleDot },
  accepted: { label: "Finished", tone: "good", icon: Check },
  rejected: { label: "Sent back", tone: "warn", icon: Undo2 },
  failed: { label: "Failed", tone: "bad", icon: X },
  cancelled: { label: "Cancelled", tone: "neutral", icon: CircleStop },
};

export function resultLook(result: string): Look {
  if (result === "Pass") return { label: "Passed", tone: "good", icon: Check };
  if (result === "Fail") return { label: "Failed", tone: "bad", icon: X };
  if (result === "Skipped") return { label: result, tone: "neutral", icon: Minus };
  return { label: result, tone: "warn", icon: PencilLine };
}

/** Whether a review or a test saw the code as it is now. */
export function Freshness({ current }: { current: boolean | null }) {
  if (current === null) return null;
  return current ? (
    <Badge label="Current code" tone="neutral" icon={Check} />
  ) : (
    <Badge label="Earlier code" tone="warn" icon={History} />
  );
}

export function RehearsalBadge() {
  return <Badge label="Rehearsal: scripted, no model" tone="neutral" icon={Drama} />;
}
