import { useMoves } from "../../app/navigation";
import { addressOf, call, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { tell } from "../../components/notices";
import { count, list } from "../../text/format";
import { leftBehind } from "../finish/DiscardDialog";
import { forEachRun } from "./SelectionBar";

export function DiscardRunsDialog({ ids, onDone }: { ids: RunId[]; onDone?(): void }) {
  const { setOverlay } = useMoves();
  const discard = useAction(
    async () => {
      const kept: string[] = [];
      await forEachRun(ids, async (id) => kept.push(leftBehind(id.name, await call("discard", addressOf(id)))));
      if (kept.length > 0) tell(kept.join("\n"), { stays: true });
    },
    { onDone, move: () => setOverlay(null) },
  );

  return (
    <ActionDialog
      title={`Discard ${count(ids.length, "run")}`}
      description="They leave the list for good, and their names are free again."
      action={discard}
      submit={`Discard ${count(ids.length, "run")}`}
    >
      <p className="verbatim">
        <strong>{list(ids.map(({ name }) => name))}</strong>
      </p>
      <p>
        Their worktrees, branches and transcripts are deleted. Work that is not merged is kept under git refs, and you
        are told where.
      </p>
    </ActionDialog>
  );
}
