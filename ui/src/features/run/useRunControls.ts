import { useMoves } from "../../app/navigation";
import { addressOf, call, commands, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { unsentCount } from "../comments/useDrafts";
import { report } from "../update/useUpdateAll";

type Command = (id: RunId) => Promise<unknown>;

async function update(id: RunId, fetch: boolean): Promise<void> {
  const updated = await call("update", { ...addressOf(id), fetch });
  report([{ root: id.root, updated }]);
}

const COMMANDS = {
  pause: (id) => call("pause", addressOf(id)),
  stop: (id) => call("stop", addressOf(id)),
  resume: (id) => call("resume", { ...addressOf(id), reload: false }),
  reload: (id) => call("resume", { ...addressOf(id), reload: true }),
  run: (id) => call("run_loop", { ...addressOf(id), once: false }),
  once: (id) => call("run_loop", { ...addressOf(id), once: true }),
  approve: (id) => call("ask", { ...addressOf(id), request: { kind: "approve" } }),
  reveal: (id) => commands.revealWorktree(addressOf(id)),
  editor: (id) => commands.openIn(addressOf(id), "editor"),
  terminal: (id) => commands.openIn(addressOf(id), "terminal"),
  restore: (id) => call("restore", addressOf(id)),
  try: (id) => call("try_out", addressOf(id)),
  "end-try": (id) => call("end_tryout", addressOf(id)),
  takeover: (id) => call("take_over", addressOf(id)),
  handback: (id) => call("hand_back", addressOf(id)),
  update: (id) => update(id, true),
  "update-offline": (id) => update(id, false),
} satisfies Record<string, Command>;

/** `resolve` names the branch with which the run conflicts, unless that is its base. */
export type Control = keyof typeof COMMANDS | { resolve: string | null };

export function perform(id: RunId, control: Control): Promise<unknown> {
  if (typeof control === "string") return COMMANDS[control](id);
  return call("resolve_conflicts", { ...addressOf(id), into: control.resolve });
}

/** The things that the user does to a run with one click. */
export function useRunControls(id: RunId): { send(control: Control): void; busy: boolean } {
  const action = useAction((control: Control) => perform(id, control), { run: id });
  const { setOverlay } = useMoves();
  const send = (control: Control): void => {
    if (control === "approve" && unsentCount(id) > 0) setOverlay({ kind: "approve" }, id);
    else action.mutate(control);
  };
  return { send, busy: action.isPending };
}
