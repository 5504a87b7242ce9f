import type { ComponentProps } from "react";
import { useShortcuts } from "../../app/useShortcuts";
import type { RunDetail } from "../../backend";
import { Badge } from "../../components/Badge";
import { Button, IconButton } from "../../components/Button";
import { useNow } from "../../components/useNow";
import { MERGED, RehearsalBadge, STATUS, VERDICT } from "../../runs/badges";
import { outlineOf } from "../../runs/outline";
import type { RunProps } from "../../runs/props";
import { duration } from "../../text/format";
import { describeSpending, spendingOf } from "../overview/spending";
import { Operation, useOperation } from "./Operation";
import { Steps } from "./Steps";
import { type RunAction, useRunActions } from "./useRunActions";

const TOOLS = ["note", "adjust", "update", "rewind", "takeover", "editor", "terminal", "reveal", "discard"] as const;

function ActionButton({ action, ...rest }: { action: RunAction } & ComponentProps<typeof Button>) {
  if (!action.offered) return null;
  return (
    <Button icon={action.icon} disabled={action.busy} onClick={action.act} {...rest}>
      {action.title}
    </Button>
  );
}

function Facts({ run: { summary, attempts } }: { run: RunDetail }) {
  const { status, started_at, updated_at, branch, scripted, trip, loop, ticket, in_place } = summary;
  const spending = spendingOf(attempts);
  const now = useNow(status === "running");
  const took = (status === "running" ? now : Date.parse(updated_at ?? "")) - Date.parse(started_at ?? "");
  const facts = [
    summary.quick ? "quick fix" : ticket?.kind,
    in_place ? "in your checkout" : branch,
    trip?.iteration ? `iteration ${trip.iteration}` : null,
    loop?.iteration && !summary.quick
      ? `iteration ${loop.iteration}${loop.max_iterations ? ` of ${loop.max_iterations}` : ""}`
      : null,
    took > 0 ? duration(took) : null,
    scripted || spending.usd === null ? null : describeSpending(spending).toLowerCase(),
  ];
  return <span className="run-facts muted push">{facts.filter(Boolean).join(" · ")}</span>;
}

export function RunHeader({ id, run }: RunProps) {
  const { summary } = run;
  const { verdict } = summary.evidence;
  const actions = useRunActions(id)(run);
  const { merge, note, resume } = actions;
  const operation = useOperation(id, summary.operation);
  useShortcuts({ m: merge.offered && merge.act, t: note.offered && note.act });
  return (
    <header className="run-header">
      <div className="row run-title">
        <h1 className="truncate">{summary.name}</h1>
        <span className="row" role="status">
          <Badge {...STATUS[summary.status]} />
          {summary.merged && <Badge {...MERGED} />}
        </span>
        <span className="push" />
        <span className="run-tools">
          {TOOLS.map((name) => {
            const { offered, title, icon, busy, act } = actions[name];
            return offered && <IconButton key={name} icon={icon} label={title} disabled={busy} onClick={act} />;
          })}
        </span>
        <ActionButton action={actions.try} title="Start the product on this run's ports" />
        <ActionButton action={actions.pause} title="Let running turns finish, then rest" />
        {/* An operation can be stopped too, and has its Cancel for that. */}
        {summary.status === "running" && (
          <ActionButton action={actions.stop} title="End running turns now; you can resume" />
        )}
        <ActionButton action={actions.once} />
        {!resume.offered && <ActionButton action={actions.run} variant="primary" />}
        <ActionButton action={resume} variant={actions.revise.offered ? "plain" : "primary"} />
        <ActionButton action={actions.followup} />
        <ActionButton
          action={{ ...merge, title: "Merge…" }}
          variant={summary.needs === "merge" && !summary.taken_over ? "primary" : "plain"}
          title="Key M"
        />
      </div>
      <div className="row run-about">
        {verdict && <Badge {...VERDICT[verdict]} />}
        {summary.scripted && <RehearsalBadge />}
        {operation ? <Operation id={id} text={operation} /> : <p className="truncate muted">{summary.about}</p>}
        <Facts run={run} />
      </div>
      <Steps steps={outlineOf(run).steps} />
    </header>
  );
}
