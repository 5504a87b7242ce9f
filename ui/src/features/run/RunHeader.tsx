import {
  AppWindow,
  ArrowDownToLine,
  CodeXml,
  FolderOpen,
  GitMerge,
  Hand,
  History,
  MessageSquarePlus,
  Pause,
  Play,
  Square,
  SquareTerminal,
  StepForward,
  StickyNote,
} from "lucide-react";
import { useMoves } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import type { RunDetail } from "../../backend";
import { Badge } from "../../components/Badge";
import { Button, IconButton } from "../../components/Button";
import { useNow } from "../../components/useNow";
import { MERGED, RehearsalBadge, STATUS } from "../../runs/badges";
import { outlineOf } from "../../runs/outline";
import { duration } from "../../text/format";
import { describeSpending, spendingOf } from "../overview/spending";
import { abilitiesOf } from "./abilities";
import type { RunProps } from "./RunPage";
import { Steps } from "./Steps";
import { useRunControls } from "./useRunControls";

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
  const can = abilitiesOf(run);
  const { send, busy } = useRunControls(id);
  const { setOverlay } = useMoves();
  const merge = (): void => setOverlay({ kind: "merge", way: "merge" });
  useShortcuts({
    m: can.merge && merge,
    t: can.note && (() => setOverlay({ kind: "request", request: "note" })),
  });
  return (
    <header className="run-header">
      <div className="row run-title">
        <h1 className="truncate">{summary.name}</h1>
        <span className="row" role="status">
          <Badge {...STATUS[summary.status]} />
          {summary.merged && <Badge {...MERGED} />}
        </span>
        {summary.scripted && <RehearsalBadge />}
        <span className="push" />
        <span className="run-tools">
          {can.note && (
            <IconButton
              icon={StickyNote}
              label="Note to the next turn"
              onClick={() => setOverlay({ kind: "request", request: "note" })}
            />
          )}
          {can.update && (
            <IconButton
              icon={ArrowDownToLine}
              label="Update from the base"
              disabled={busy}
              onClick={() => send("update")}
            />
          )}
          {can.rewind && (
            <IconButton icon={History} label="Rewind the code" onClick={() => setOverlay({ kind: "rewind" })} />
          )}
          {can.takeover && (
            <IconButton icon={Hand} label="Take over the worktree" disabled={busy} onClick={() => send("takeover")} />
          )}
          {can.reveal && (
            <>
              <IconButton icon={CodeXml} label="Open in the editor" onClick={() => send("editor")} />
              <IconButton icon={SquareTerminal} label="Open in a terminal" onClick={() => send("terminal")} />
              <IconButton icon={FolderOpen} label="Show the worktree" onClick={() => send("reveal")} />
            </>
          )}
        </span>
        {can.try && (
          <Button
            icon={AppWindow}
            disabled={busy}
            title="Start the product on this run's ports"
            onClick={() => send("try")}
          >
            Try it
          </Button>
        )}
        {can.pause && (
          <Button
            icon={Pause}
            disabled={busy}
            title="Let running turns finish, then rest"
            onClick={() => send("pause")}
          >
            Pause
          </Button>
        )}
        {can.stop && (
          <Button
            icon={Square}
            disabled={busy}
            title="End running turns now; you can resume"
            onClick={() => send("stop")}
          >
            Stop
          </Button>
        )}
        {can.iterate && (
          <Button icon={StepForward} disabled={busy} onClick={() => send("once")}>
            Run one iteration
          </Button>
        )}
        {can.iterate && !can.resume && (
          <Button icon={Play} variant="primary" disabled={busy} onClick={() => send("run")}>
            Run until it ships
          </Button>
        )}
        {can.resume && (
          <Button icon={Play} variant={can.revise ? "plain" : "primary"} disabled={busy} onClick={() => send("resume")}>
            Resume
          </Button>
        )}
        {can.followup && (
          <Button icon={MessageSquarePlus} onClick={() => setOverlay({ kind: "request", request: "followup" })}>
            Follow up
          </Button>
        )}
        {can.merge && (
          <Button
            icon={GitMerge}
            variant={summary.needs === "merge" && !summary.taken_over ? "primary" : "plain"}
            title="Key M"
            onClick={merge}
          >
            Merge…
          </Button>
        )}
      </div>
      <div className="row">
        <p className="truncate muted">{summary.about}</p>
        <Facts run={run} />
      </div>
      <Steps steps={outlineOf(run).steps} />
    </header>
  );
}
