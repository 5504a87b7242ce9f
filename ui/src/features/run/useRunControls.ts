import { commands, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { report } from "../update/useUpdateAll";

export type Control =
  | "pause"
  | "stop"
  | "resume"
  | "reload"
  | "run"
  | "once"
  | "approve"
  | "reveal"
  | "editor"
  | "terminal"
  | "restore"
  | "try"
  | "end-try"
  | "takeover"
  | "handback"
  | "update";

/** The things that a person does to a run with one click. */
export function useRunControls({ root, name }: RunId): { send(control: Control): void; busy: boolean } {
  const calls: Record<Control, () => Promise<unknown>> = {
    pause: () => commands.pauseRun(root, name),
    stop: () => commands.stopRun(root, name),
    resume: () => commands.resumeRun(root, name, false),
    reload: () => commands.resumeRun(root, name, true),
    run: () => commands.runLoop(root, name, false),
    once: () => commands.runLoop(root, name, true),
    approve: () => commands.ask(root, name, { kind: "approve" }),
    reveal: () => commands.revealWorktree(root, name),
    editor: () => commands.openIn(root, name, "editor"),
    terminal: () => commands.openIn(root, name, "terminal"),
    restore: () => commands.restoreWorktree(root, name),
    try: () => commands.tryOut(root, name),
    "end-try": () => commands.endTryout(root, name),
    takeover: () => commands.takeOver(root, name),
    handback: () => commands.handBack(root, name),
    update: async () => report([await commands.updateRun(root, name)]),
  };
  const action = useAction((control: Control) => calls[control]());
  return { send: action.mutate, busy: action.isPending };
}
