import "./artifacts.css";
import { FileText, Send } from "lucide-react";
import { useState } from "react";
import { usePlace } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import { type ArtifactView, addressOf, call } from "../../backend";
import { useAction } from "../../backend/useAction";
import { Boundary } from "../../components/Boundary";
import { Button } from "../../components/Button";
import { Segmented } from "../../components/Segmented";
import { Empty } from "../../components/states";
import { allows } from "../../runs/actions";
import type { TripProps } from "../../runs/props";
import { count } from "../../text/format";
import { ARTIFACT_KINDS } from "../../trip/roles";
import { useDrafts } from "../comments/useDrafts";
import { ArtifactColumn } from "./ArtifactColumn";
import { Compare, CompareControls } from "./Compare";
import { type Mode, parseFocus } from "./focus";
import { History } from "./History";
import { defaultPair, type Pair, pairEndingAt } from "./pair";

const MODES: { value: Mode; label: string }[] = [
  { value: "read", label: "Read" },
  { value: "history", label: "History" },
  { value: "compare", label: "Compare" },
];

export function Artifacts(props: TripProps) {
  const { focus } = usePlace();
  return <Views key={focus} focus={focus} {...props} />;
}

function Views({ id, run, trip, focus }: TripProps & { focus: string | null }) {
  const start = parseFocus(focus);
  const named = trip.artifacts.find(({ name }) => name === start.name);
  const [mode, setMode] = useState(start.mode);
  const [chosenPair, setPair] = useState<Pair | null>(named ? pairEndingAt(trip.artifacts, named) : null);
  const [alone, setAlone] = useState<string | null>(null);
  const drafts = useDrafts(id, "plan");
  const send = useAction(
    () => drafts.send((comments) => call("ask", { ...addressOf(id), request: { kind: "comments", comments } })),
    { run: id },
  );
  const sendable = allows(run, "comment") && drafts.comments.length > 0;
  useShortcuts({
    h: () => setMode(mode === "history" ? "read" : "history"),
    d: () => setMode(mode === "compare" ? "read" : "compare"),
    r: sendable && !send.isPending && (() => send.mutate()),
  });
  if (trip.artifacts.length === 0) {
    return (
      <Empty icon={FileText} title="No artifacts yet">
        The direction, the model and the design appear here once they are drafted. Overview shows who is writing.
      </Empty>
    );
  }

  const pair = chosenPair ?? defaultPair(trip.artifacts);
  const showChanges = (artifact: ArtifactView): void => {
    setPair(pairEndingAt(trip.artifacts, artifact));
    setMode("compare");
  };
  const hint = (): string | null => {
    if (mode === "history") return "Each version, and the reviews and votes that led to the next";
    if (mode === "compare" || !allows(run, "comment")) return null;
    if (!sendable) return "Select a passage to comment on it";
    return allows(run, "approve") ? "Their authors answer with a new version" : "They go to the author's next turn";
  };
  return (
    <>
      <div className="toolbar">
        <Segmented label="How to show the artifacts" options={MODES} value={mode} onChange={setMode} />
        <span className="muted truncate">{hint()}</span>
        {mode === "compare" && pair && <CompareControls artifacts={trip.artifacts} pair={pair} onChange={setPair} />}
        {mode === "read" && sendable && (
          <Button
            icon={Send}
            variant="primary"
            className="button push"
            title="Key R"
            disabled={send.isPending}
            onClick={() => send.mutate()}
          >
            Send {count(drafts.comments.length, "comment")}
          </Button>
        )}
      </div>
      {mode === "compare" && <Compare trip={trip} pair={pair} />}
      {mode === "history" && <History trip={trip} onChanges={showChanges} />}
      {mode === "read" && (
        <div className="artifact-columns">
          {ARTIFACT_KINDS.filter(({ kind }) => alone === null || alone === kind).map((it) => (
            <Boundary key={it.kind} name={`The ${it.kind}`}>
              <ArtifactColumn
                of={it}
                versions={trip.artifacts.filter(({ kind }) => kind === it.kind)}
                target={named?.kind === it.kind ? { version: named.version, quote: start.quote } : null}
                drafts={drafts}
                writable={allows(run, "comment")}
                alone={alone !== null}
                onToggleAlone={() => setAlone(alone ? null : it.kind)}
                onChanges={showChanges}
              />
            </Boundary>
          ))}
        </div>
      )}
    </>
  );
}
