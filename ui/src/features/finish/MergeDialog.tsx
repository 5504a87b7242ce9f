import { useQuery, useQueryClient } from "@tanstack/react-query";
import { PencilLine } from "lucide-react";
import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { addressOf, call, type Proposal } from "../../backend";
import { explain, hasCode } from "../../backend/problem";
import { previewQuery, proposalQuery, refresh, runsQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Checkbox, Field, Form } from "../../components/Form";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Failure, Loading } from "../../components/states";
import { Markdown } from "../../markdown/Markdown";
import { outlineOf } from "../../runs/outline";
import type { RunProps } from "../../runs/props";
import { count, MODIFIER } from "../../text/format";
import { Operation, useOperation } from "../run/Operation";

type Way = "merge" | "squash" | "pull-request";

const WAYS: Record<Way, { label: string; effect: string; submit: string }> = {
  merge: { label: "Merge commit", effect: "Keeps each of the run's commits in the history.", submit: "Merge" },
  squash: { label: "Squash", effect: "Adds the whole run as one commit.", submit: "Squash and merge" },
  "pull-request": {
    label: "Pull request",
    effect: "Pushes the branch, and opens a pull request with gh.",
    submit: "Open pull request",
  },
};

/** What would be written, unless the user edits it. */
function wordsOf({ title, body, messages }: Proposal, way: Way, codeOnly: boolean): { title: string; body: string } {
  if (way === "pull-request") return { title, body };
  const [subject = "", ...rest] = messages[codeOnly ? "code_only" : way].split("\n\n");
  return { title: subject, body: rest.join("\n\n") };
}

/** The three ways to finish a run, with what the commit or the pull request would say. */
export function MergeDialog({ id, run, first }: RunProps & { first: Way }) {
  const { root, name } = id;
  const { setOverlay } = useMoves();
  const [chosenWay, setWay] = useState(first);
  const [chosen, setChosen] = useState<string | null>(null);
  const { data: proposal, error, refetch } = useQuery(proposalQuery(id));
  const branches = useQuery(previewQuery(root)).data?.branches ?? [];

  const [typed, setTyped] = useState<{ message?: string; branch?: string; codeOnly?: boolean; waived?: boolean }>({});
  const change = (part: typeof typed): void => setTyped({ ...typed, ...part });
  const codeOnly = typed.codeOnly ?? proposal?.code_only ?? true;
  const way = codeOnly && chosenWay === "merge" ? "squash" : chosenWay;
  const proposing = way === "pull-request";
  const into = (proposing ? null : chosen) ?? proposal?.into ?? null;
  const words = proposal && wordsOf(proposal, way, codeOnly);
  const shape = { code_only: codeOnly, message: typed.message ?? null };
  const waivable = !proposing && (proposal?.can_waive ?? false);
  const unreviewed = typed.waived
    ? null
    : "The code has changed since it was reviewed. Have it reviewed, or say above that it needs none.";
  const named = proposal?.obstacle ? { ...proposal.obstacle, about: addressOf(id) } : null;
  const obstacle = waivable ? unreviewed : named;

  const client = useQueryClient();
  const openPullRequest = () =>
    call("open_pull_request", {
      ...addressOf(id),
      options: { ...shape, into: null, branch: typed.branch?.trim() || null },
    });
  const merge = async () => {
    const without_review = waivable && (typed.waived ?? false);
    const options = { ...shape, squash: way === "squash", into: chosen, without_review };
    await call("merge", { ...addressOf(id), options });
    // The base has moved, so other runs may conflict with it now.
    void refresh(client, runsQuery(root).queryKey);
  };
  const inDialog = { run: id, inlineError: true, move: () => setOverlay(null) };
  const finish = useAction<unknown>(proposing ? openPullRequest : merge, inDialog);
  const resolve = useAction(() => call("resolve_conflicts", { ...addressOf(id), into: chosen }), inDialog);
  const operation = useOperation(id, run.summary.operation);
  const conflict = hasCode(finish.error, "conflict");
  const busy = finish.isPending || resolve.isPending;
  // After a conflict, the dialog's own button is the suggestion.
  const failure = resolve.error ?? (conflict ? { ...explain(finish.error), suggestions: [] } : finish.error);
  // While an operation lasts, it is itself the obstacle.
  const problem = busy || operation ? null : (obstacle ?? failure);
  const forget = (): void => {
    finish.reset();
    resolve.reset();
  };
  // The suggestions that leave this dialog open are those to merge.
  const switchToMerge = (): void => {
    setWay("merge");
    change({ message: undefined });
    forget();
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
                change({ message: undefined, codeOnly: value === "merge" ? false : typed.codeOnly });
                forget();
              }}
            />
            <label className="row push">
              into
              <select
                name="into"
                value={into ?? ""}
                disabled={proposing}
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
          <p className="muted">
            {WAYS[way].effect}
            {proposal &&
              ` It changes ${count(proposal.files, "file")}, with ${count(proposal.additions, "line")} added and ${proposal.deletions} removed.`}
            {!proposing && proposal?.checks_first && " The base has moved, so the merged tree is checked first."}
          </p>
          {!run.ticket && (
            <Checkbox name="code-only" checked={codeOnly} onChange={(on) => change({ codeOnly: on })}>
              One commit, without the run's documents; they stay on the run's branch
            </Checkbox>
          )}
          {waivable && (
            <Checkbox name="waive" checked={typed.waived ?? false} onChange={(waived) => change({ waived })}>
              Merge my later edits without a new review; the checks still run, and this is logged
            </Checkbox>
          )}
          {proposing && (
            <Field label="Push to the branch">
              <input
                name="branch"
                spellCheck={false}
                placeholder={proposal?.branch ?? (codeOnly ? name : (run.summary.branch ?? ""))}
                value={typed.branch ?? ""}
                onChange={(event) => change({ branch: event.target.value })}
              />
            </Field>
          )}
          {error && <Failure error={error} retry={refetch} />}
          {!error && !proposal && <Loading what="the description" />}
          {typed.message !== undefined && (
            <Field label={proposing ? "The title, a blank line, and the description" : "The commit's message"}>
              <textarea
                name="message"
                rows={10}
                value={typed.message}
                onChange={(event) => change({ message: event.target.value })}
              />
            </Field>
          )}
          {words && typed.message === undefined && (
            <div className="card proposal">
              <header>
                <strong className="verbatim">{words.title}</strong>
                <Button
                  className="button push"
                  icon={PencilLine}
                  variant="quiet"
                  onClick={() => change({ message: `${words.title}\n\n${words.body}` })}
                >
                  Edit message
                </Button>
              </header>
              <Scroll label="Description" className="card-body">
                {proposing ? <Markdown text={words.body} /> : <p className="verbatim">{words.body}</p>}
              </Scroll>
            </div>
          )}
        </div>
        <footer className="dialog-footer">
          {problem ? <Failure error={problem} onSuggestion={switchToMerge} /> : null}
          {operation && <Operation id={id} text={operation} />}
          <kbd>{MODIFIER} Enter</kbd>
          <Button type="submit" variant="primary" disabled={!proposal || obstacle !== null || busy}>
            {finish.isPending
              ? "Working…"
              : conflict
                ? `Send the conflict to ${outlineOf(run).builder}`
                : WAYS[way].submit}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
