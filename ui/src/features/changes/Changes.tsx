import "./changes.css";
import { FileDiff, MessageSquareWarning, ShieldAlert } from "lucide-react";
import { useState } from "react";
import { useMoves, usePlace } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import { explain, hasCode } from "../../backend/problem";
import { Button } from "../../components/Button";
import { Segmented } from "../../components/Segmented";
import { Empty, Failure, Loading } from "../../components/states";
import { useStored } from "../../components/useStored";
import { allows } from "../../runs/actions";
import { outlineOf } from "../../runs/outline";
import type { RunProps } from "../../runs/props";
import { useDrafts } from "../comments/useDrafts";
import { Files } from "./Files";
import { RequestChangesDialog } from "./RequestChangesDialog";
import type { Layout } from "./rows";
import { useChanges } from "./useChanges";
import { Verdicts } from "./Verdicts";

const LAYOUTS: { value: Layout; label: string }[] = [
  { value: "unified", label: "Unified" },
  { value: "split", label: "Split" },
];

export function Changes({ id, run }: RunProps) {
  const { overlay } = usePlace();
  const { setOverlay } = useMoves();
  const [sinceLook, setSinceLook] = useState(false);
  const [storedLayout, setLayout] = useStored<Layout>("diff layout");
  const layout = storedLayout ?? "unified";
  const { changes, error, retry, setSeen } = useChanges(id, sinceLook);
  const drafts = useDrafts(id, "code");
  const { judges, builder } = outlineOf(run);
  const request = (): void => setOverlay({ kind: "request-changes" });
  useShortcuts({
    u: () => setLayout(layout === "split" ? "unified" : "split"),
    l: () => setSinceLook(!sinceLook),
    r: allows(run, "change") && request,
  });

  const dialog = overlay?.kind === "request-changes" && (
    <RequestChangesDialog id={id} builder={builder} drafts={drafts} looked={changes?.to} />
  );
  if (hasCode(error, "refused")) {
    const { message, hint } = explain(error);
    return (
      <Empty icon={FileDiff} title="No diff for this run">
        {message} {hint}
        {dialog}
      </Empty>
    );
  }
  return (
    <>
      <div className="toolbar">
        <Segmented
          label="Which changes"
          options={[
            { value: "all", label: "All" },
            { value: "since", label: `Since I last looked${changes?.changed_since_look ? " (new)" : ""}` },
          ]}
          value={sinceLook ? "since" : "all"}
          onChange={(value) => setSinceLook(value === "since")}
        />
        <Segmented label="Layout of the diff" options={LAYOUTS} value={layout} onChange={setLayout} />
        {allows(run, "change") && (
          <Button
            icon={MessageSquareWarning}
            className="button push"
            variant={drafts.comments.length > 0 ? "primary" : "plain"}
            title="Key R"
            onClick={request}
          >
            Request changes{drafts.comments.length > 0 && ` (${drafts.comments.length})`}
          </Button>
        )}
      </div>
      {changes?.held && (
        <p className="row held" data-tone="warn">
          <ShieldAlert aria-hidden />
          <strong>Held back.</strong> This diff includes a change that is not committed.
        </p>
      )}
      {error ? (
        <Failure error={error} retry={retry} padded />
      ) : !changes ? (
        <Loading what="the changes" />
      ) : changes.files.length > 0 ? (
        <>
          <Files
            id={id}
            run={run}
            changes={changes}
            layout={layout}
            drafts={drafts}
            writable={allows(run, "change")}
            onSeen={setSeen}
          />
          <Verdicts judges={judges} commit={changes.held || run.ticket ? null : changes.to} />
        </>
      ) : sinceLook ? (
        <Empty
          icon={FileDiff}
          title="Nothing has changed since you last looked"
          action={<Button onClick={() => setSinceLook(false)}>Show all changes</Button>}
        >
          What {builder} changes after you leave this tab appears here.
        </Empty>
      ) : (
        <Empty icon={FileDiff} title="No code has changed">
          The diff appears once {builder} has finished a turn at the code.
        </Empty>
      )}
      {dialog}
    </>
  );
}
