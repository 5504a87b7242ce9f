import { useMoves } from "../../app/navigation";
import { commands, type Kind } from "../../backend";
import { useAction } from "../../backend/useAction";

export function useRehearsal(): { start(kind: Kind): void; starting: boolean } {
  const { showRun } = useMoves();
  const action = useAction(commands.startRehearsal, {
    move: ({ repository, run }) => showRun({ root: repository.root, name: run.name }),
  });
  return { start: action.mutate, starting: action.isPending };
}
