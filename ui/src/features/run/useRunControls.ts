import { addressOf, call, commands, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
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

/** The things that the user does to a run with one click. */
export function useRunControls(id: RunId): { send(control: Control): void; busy: boolean } {
  const perform = (control: Control): Promise<unknown> =>
    typeof control === "string"
      ? COMMANDS[control](id)
      : call("resolve_conflicts", { ...addressOf(id), into: control.resolve });
  const action = useAction(perform, { run: id });
  return { send: action.mutate, busy: action.isPending };
}
