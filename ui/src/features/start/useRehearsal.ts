import { useMoves } from "../../app/navigation";
import { call, type Kind, type Started } from "../../backend";
import { useAction } from "../../backend/useAction";

async function rehearse(kind: Kind): Promise<Started> {
  const started = await call("rehearse", { kind });
  await call("open_repository", { folder: started.repository.root });
  return started;
}

export function useRehearsal(): { start(kind: Kind): void; starting: boolean } {
  const { showRun } = useMoves();
  const action = useAction(rehearse, {
    move: ({ repository, run }) => showRun({ root: repository.root, name: run.name }),
  });
  return { start: action.mutate, starting: action.isPending };
}
