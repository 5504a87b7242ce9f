import { CircleAlert, CircleDashed, CircleDot, CirclePause, GitPullRequest, Lightbulb } from "lucide-react";
import type { Task, TaskState } from "../../backend";
import type { Look } from "../../components/Badge";
import { MERGED } from "../../runs/badges";

export const TASK_STATE: Record<TaskState, Look> = {
  queued: { label: "Not started", tone: "neutral", icon: CircleDashed },
  started: { label: "Running", tone: "active", icon: CircleDot },
  done: { label: "To review", tone: "good", icon: GitPullRequest },
  merged: MERGED,
  held: { label: "Held", tone: "warn", icon: CircleAlert },
};

export function taskLook({ state, hold }: Task): Look {
  if (hold === "proposed") return { label: "Proposed", tone: "warn", icon: Lightbulb };
  return hold === "user" && state === "held"
    ? { label: "On hold", tone: "neutral", icon: CirclePause }
    : TASK_STATE[state];
}
