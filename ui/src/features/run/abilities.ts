import type { RunDetail } from "../../backend";
import { decisionOf } from "./decisions";

export type Ability =
  | "pause"
  | "stop"
  | "resume"
  | "iterate"
  | "raise"
  | "approve"
  | "revise"
  | "vote"
  | "rollback"
  | "followup"
  | "reveal"
  | "note"
  | "comment"
  | "change"
  | "merge"
  | "propose"
  | "remove"
  | "restore"
  | "discard"
  | "try"
  | "takeover"
  | "handback"
  | "update"
  | "rewind"
  | "remarks";

function hasCode({ summary, trip, loop }: RunDetail): boolean {
  if (loop) return loop.iterations.some(({ report }) => report !== null);
  if (summary.ticket) return summary.ticket.lanes.some(({ cycle }) => cycle > 0);
  const built = trip?.reports.some(({ kind }) => kind === "implement") ?? false;
  return built && (summary.status === "done" || summary.trip?.phase !== "planning");
}

/** Whether resuming is an answer to what the run stands still for. */
function resumes({ summary: { status, needs, own }, loop }: RunDetail): boolean {
  if (loop && (!own || status === "idle")) return false;
  if (needs === "direction") return loop?.plateau ?? true;
  return needs === "resume" || needs === "claim" || needs === "base" || (status !== "waiting" && needs !== "cap");
}

/** What a person may do with a run now. The engine has the last word; this decides what is offered. */
export function abilitiesOf(run: RunDetail): Record<Ability, boolean> {
  const { summary, trip, loop } = run;
  const { status, needs, own, in_place } = summary;
  const running = status === "running";
  const done = status === "done";
  // A trip that was merged, or copied in from elsewhere, has documents and nowhere to work.
  const present = summary.worktree !== null || in_place;
  const workable = present && !summary.taken_over;
  const resting = workable && !running && !done;
  const voting = needs === "vote" || (trip?.rollbacks.some((rollback) => rollback.status === "proposed") ?? false);
  const decision = decisionOf(summary);
  const apart = own && !in_place;
  const unmerged = apart && summary.merged === null && summary.ticket?.kind !== "review";
  // One whose edits await a review can be merged on the person's word, and one that is held can be tried again.
  const finishable = unmerged && (done || (status === "waiting" && summary.was_done));
  return {
    pause: running,
    stop: running,
    resume: (resting || (trip !== null && !own && status === "idle")) && resumes(run),
    iterate: loop !== null && resting && needs === null,
    raise: needs === "cap",
    approve: decision?.approve !== undefined,
    revise: decision?.revise !== undefined,
    vote: needs === "vote",
    rollback: trip !== null && own && workable && !voting && (done || summary.trip?.phase === "coding"),
    followup: own && done && !summary.taken_over,
    reveal: present,
    note: own && workable,
    comment: trip !== null && own && workable && !done,
    change: own && workable && !voting && hasCode(run),
    merge: finishable,
    propose: finishable && done && !summary.ticket,
    remove: apart && present && !running,
    restore: apart && !present && summary.branch !== null,
    discard: own && !running,
    try: own && present && !running && hasCode(run) && !run.tryout?.running,
    takeover: apart && workable,
    handback: summary.taken_over && !running,
    update: unmerged && !summary.taken_over && (present || summary.pull_request !== null),
    rewind: unmerged && workable && !running && hasCode(run),
    remarks: summary.pull_request !== null && summary.merged === null,
  };
}
