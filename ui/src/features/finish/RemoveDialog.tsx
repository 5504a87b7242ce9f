import { useQuery } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import { addressOf, call, type RunId } from "../../backend";
import { worktreesQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Scroll } from "../../components/Scroll";
import { Failure, Loading } from "../../components/states";
import { Operation, useOperation } from "../run/Operation";

function Paths({ title, paths }: { title: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <div className="said">
      <strong>{title}</strong>
      <Scroll label={title} className="code-block paths">
        <pre>{paths.join("\n")}</pre>
      </Scroll>
    </div>
  );
}

/** Names what a worktree holds that no commit does, before it goes. */
export function RemoveDialog({ id }: { id: RunId }) {
  const { root, name } = id;
  const operation = useOperation(id);
  const { setOverlay } = useMoves();
  const { data, error, refetch, isFetchedAfterMount } = useQuery(worktreesQuery(root));
  // A ticket has one in each of its repositories, and they go together.
  const worktrees = (isFetchedAfterMount && data?.filter(({ run }) => run === name)) || [];
  const [worktree] = worktrees;
  const all = (key: "unsaved" | "irreplaceable"): string[] =>
    worktrees.flatMap((it) => it[key].map((path) => (worktrees.length > 1 ? `${it.repo}/${path}` : path)));
  const problem = worktrees.flatMap((it) => it.problem ?? []).join("\n");
  const remove = useAction(() => call("remove", addressOf(id)), {
    run: id,
    inlineError: true,
    move: () => setOverlay(null),
  });
  return (
    <ActionDialog
      title={`Remove the worktree of ${name}`}
      description="Its branch stays, and you can restore it later."
      action={remove}
      progress={operation && <Operation id={id} text={operation} />}
      submit="Remove worktree"
      ready={worktree !== undefined}
    >
      {error && <Failure error={error} retry={refetch} />}
      {!isFetchedAfterMount && <Loading what="the worktree" />}
      {isFetchedAfterMount && !error && !worktree && <p>This run has no worktree.</p>}
      {problem && <Failure error={problem} />}
      {worktree && (
        <>
          <Paths title="Uncommitted work, which is saved first" paths={all("unsaved")} />
          <Paths title="Ignored files that no build made, which are kept" paths={all("irreplaceable")} />
          {all("unsaved").length + all("irreplaceable").length === 0 && !problem && (
            <p>Everything in it is committed to {worktree.branch || "its repository"}, or can be rebuilt.</p>
          )}
        </>
      )}
    </ActionDialog>
  );
}
