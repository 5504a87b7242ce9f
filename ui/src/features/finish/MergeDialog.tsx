import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { commands } from "../../backend";
import { hasCode } from "../../backend/problem";
import { previewQuery, proposalQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Form } from "../../components/Form";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Failure, Loading } from "../../components/states";
import { Markdown } from "../../markdown/Markdown";
import { outlineOf } from "../../runs/outline";
import { MODIFIER } from "../../text/format";
import type { RunProps } from "../run/RunPage";

export type Way = "merge" | "squash" | "pull-request";

const WAYS: Record<Way, { label: string; effect: string; submit: string }> = {
  merge: { label: "Merge commit", effect: "Keeps the commit of every turn in the history.", submit: "Merge" },
  squash: { label: "Squash", effect: "Adds the whole run as one commit.", submit: "Squash and merge" },
  "pull-request": {
    label: "Pull request",
    effect: "Pushes the branch, and opens a pull request with gh.",
    submit: "Open pull request",
  },
};

/** The three ways to finish a run, with what the commit or the pull request would say. */
export function MergeDialog({ id, run, first }: RunProps & { first: Way }) {
  const { root, name } = id;
  const { setOverlay } = useMoves();
  const [way, setWay] = useState(first);
  const [chosen, setChosen] = useState<string | null>(null);
  const { data: proposal, error, refetch } = useQuery(proposalQuery(id));
  const branches = useQuery(previewQuery(root)).data?.branches ?? [];
  const into = (way === "pull-request" ? null : chosen) ?? proposal?.into ?? null;

  const options = { inlineError: true, move: () => setOverlay(null) };
  const finish = useAction<unknown>(
    () =>
      way === "pull-request"
        ? commands.openPullRequest(root, name)
        : commands.mergeRun(root, name, { squash: way === "squash", into: chosen }),
    options,
  );
  const resolve = useAction(() => commands.resolveConflicts(root, name, chosen), options);
  // A ticket's lanes take no merges.
  const conflict = hasCode(finish.error, "conflict") && !run.ticket;
  const busy = finish.isPending || resolve.isPending;
  const failure = resolve.error ?? finish.error;
  const forget = (): void => {
    finish.reset();
    resolve.reset();
  };
  // A ticket opens its pull requests at its release.
  const ways: Way[] = run.ticket ? ["merge", "squash"] : ["merge", "squash", "pull-request"];
  const targets = [...new Set([proposal?.into ?? [], branches].flat())].filter((it) => it !== run.summary.branch);

  return (
    <Dialog title={`Finish ${name}`} description="Edits that you have not committed are never touched.">
      <Form onSubmit={() => (conflict ? resolve.mutate() : finish.mutate())}>
        <div className="dialog-body">
          <div className="row">
            <Segmented
              label="How to finish"
              options={ways.map((value) => ({ value, label: WAYS[value].label }))}
              value={way}
              onChange={(value) => {
                setWay(value);
                forget();
              }}
            />
            <label className="row push">
              into
              <select
                name="into"
                value={into ?? ""}
                disabled={way === "pull-request"}
                onChange={(event) => {
                  setChosen(event.target.value);
                  forget();
                }}
              >
                {into === null && <option value="">Choose a branch</option>}
                {targets.map((target) => (
                  <option key={target}>{target}</option>
                ))}
              </select>
            </label>
          </div>
          <p className="muted">{WAYS[way].effect}</p>
          {error && <Failure error={error} retry={refetch} />}
          {!error && !proposal && <Loading what="the description" />}
          {proposal && (
            <div className="card proposal">
              <header>
                <strong className="verbatim">{proposal.title}</strong>
              </header>
              <Scroll label="Description" className="card-body">
                <Markdown text={proposal.body} />
              </Scroll>
            </div>
          )}
        </div>
        <footer className="dialog-footer">
          {proposal?.obstacle ? <Failure error={proposal.obstacle} /> : failure ? <Failure error={failure} /> : null}
          <kbd>{MODIFIER} Enter</kbd>
          <Button type="submit" variant="primary" disabled={!proposal || proposal.obstacle !== null || busy}>
            {conflict ? `Send the conflict to ${outlineOf(run).builder}` : WAYS[way].submit}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
