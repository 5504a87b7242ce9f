import { useMoves } from "../../app/navigation";
import { addressOf, call, type RunId } from "../../backend";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { tell } from "../../components/notices";
import { shortId } from "../../text/format";
import { Operation, useOperation } from "../run/Operation";

export function RevertDialog({ id }: { id: RunId }) {
  const { setOverlay } = useMoves();
  const operation = useOperation(id);
  const revert = useAction(() => call("revert", addressOf(id)), {
    run: id,
    inlineError: true,
    onDone: ({ into, commit }) => tell(`${id.name} is reverted on ${into}, with the commit ${shortId(commit ?? "")}.`),
    move: () => setOverlay(null),
  });
  return (
    <ActionDialog
      title={`Revert ${id.name}`}
      description="One new commit takes its change out of the branch that it was merged into."
      action={revert}
      progress={operation && <Operation id={id} text={operation} />}
      submit="Revert"
    >
      <p>The checks run first, and nothing changes if they fail without it. Nothing is pushed.</p>
      <p>The run keeps its work, so you can follow up on it and merge it again.</p>
    </ActionDialog>
  );
}
