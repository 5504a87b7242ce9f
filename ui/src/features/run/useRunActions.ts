import {
  AppWindow,
  ArchiveRestore,
  ArrowDownToLine,
  ArrowUpToLine,
  Check,
  CodeXml,
  FolderOpen,
  GitMerge,
  GitPullRequest,
  Hand,
  History,
  type LucideIcon,
  MessageSquarePlus,
  MessageSquareWarning,
  Pause,
  PencilLine,
  Play,
  Square,
  SquareTerminal,
  StepForward,
  StickyNote,
  Trash2,
  Undo2,
  Vote,
} from "lucide-react";
import { type Overlay, type RequestKind, useMoves } from "../../app/navigation";
import type { RunDetail, RunId } from "../../backend";
import { abilitiesOf } from "./abilities";
import { decisionOf } from "./decisions";
import { type Control, useRunControls } from "./useRunControls";

export interface RunAction {
  offered: boolean;
  title: string;
  icon: LucideIcon;
  act(): void;
  /** Whether it has to wait for a command that is under way. */
  busy?: boolean;
}

type Effect = Pick<RunAction, "act" | "busy">;

function action(offered: boolean, title: string, icon: LucideIcon, effect: Effect): RunAction {
  return { offered, title, icon, ...effect };
}

/** What a person can do with a run, in the palette's order. It takes the run later, which may not be read yet. */
export function useRunActions(id: RunId) {
  const { showTab, setOverlay } = useMoves();
  const { send, busy } = useRunControls(id);
  const launches = (control: Control): Effect => ({ act: () => send(control) });
  const sends = (control: Control): Effect => ({ ...launches(control), busy });
  const opens = (overlay: Overlay): Effect => ({ act: () => setOverlay(overlay) });
  const asks = (request: RequestKind): Effect => opens({ kind: "request", request });
  const requestChanges = (): void => {
    showTab("changes");
    setOverlay({ kind: "request-changes" });
  };
  return (run: RunDetail) => {
    const can = abilitiesOf(run);
    const { approve = "", revise } = decisionOf(run.summary) ?? {};
    return {
      approve: action(can.approve, approve, Check, sends("approve")),
      revise: action(can.revise, revise?.label ?? "", PencilLine, asks(revise?.request ?? "revise")),
      raise: action(can.raise, "Raise the cap", ArrowUpToLine, opens({ kind: "cap" })),
      once: action(can.iterate, "Run one iteration", StepForward, sends("once")),
      run: action(can.iterate, "Run until it ships", Play, sends("run")),
      vote: action(can.vote, "Vote on the rollback", Vote, { act: () => showTab("rollbacks") }),
      pause: action(can.pause, "Pause", Pause, sends("pause")),
      stop: action(can.stop, "Stop", Square, sends("stop")),
      resume: action(can.resume, "Resume", Play, sends("resume")),
      reload: action(can.resume, "Reload settings and resume", Play, sends("reload")),
      followup: action(can.followup, "Follow up", MessageSquarePlus, asks("followup")),
      rollback: action(can.rollback, "Propose a rollback", Undo2, asks("rollback")),
      note: action(can.note, "Note to the next turn", StickyNote, asks("note")),
      change: action(can.change, "Request changes to the code", MessageSquareWarning, { act: requestChanges }),
      try: action(can.try, "Try it", AppWindow, sends("try")),
      takeover: action(can.takeover, "Take over the worktree", Hand, sends("takeover")),
      handback: action(can.handback, "Hand the worktree back", Hand, sends("handback")),
      update: action(can.update, "Update from the base", ArrowDownToLine, sends("update")),
      rewind: action(can.rewind, "Rewind the code", History, opens({ kind: "rewind" })),
      remarks: action(can.remarks, "Comments on the pull request", GitPullRequest, opens({ kind: "remarks" })),
      merge: action(can.merge, "Merge or squash", GitMerge, opens({ kind: "merge", way: "merge" })),
      propose: action(
        can.propose,
        "Open a pull request",
        GitPullRequest,
        opens({ kind: "merge", way: "pull-request" }),
      ),
      editor: action(can.reveal, "Open in the editor", CodeXml, launches("editor")),
      terminal: action(can.reveal, "Open in a terminal", SquareTerminal, launches("terminal")),
      reveal: action(can.reveal, "Show the worktree", FolderOpen, launches("reveal")),
      remove: action(can.remove, "Remove the worktree", Trash2, opens({ kind: "remove", run: id })),
      restore: action(can.restore, "Restore the worktree", ArchiveRestore, sends("restore")),
      discard: action(can.discard, "Discard the run", Trash2, opens({ kind: "discard", run: id })),
    };
  };
}
