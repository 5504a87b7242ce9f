import { GitCommitHorizontal, RotateCcw, Terminal } from "lucide-react";
import { useState } from "react";
import { useMoves } from "../../app/navigation";
import type { Attempt, RunId, TurnCommit } from "../../backend";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Empty, Failure, Loading } from "../../components/states";
import { useNow } from "../../components/useNow";
import { VirtualList } from "../../components/VirtualList";
import { elapsed } from "../../runs/attempts";
import { ATTEMPT_STATE } from "../../runs/badges";
import { duration, moment, shortId } from "../../text/format";
import { describeSpending, spendingOf } from "../overview/spending";
import { TranscriptLine } from "./TranscriptLine";
import { useTranscript } from "./useTranscript";

export function AttemptPage({ id, attempt, commit }: { id: RunId; attempt: Attempt; commit?: TurnCommit }) {
  const [part, setPart] = useState<"transcript" | "prompt">("transcript");
  const { data, error, refetch } = useTranscript(id, attempt);
  const { setOverlay } = useMoves();
  const running = attempt.state === "running";
  return (
    <article className="fill">
      <header className="attempt-header">
        <div className="row">
          <h2 className="truncate">{attempt.title}</h2>
          <Badge {...ATTEMPT_STATE[attempt.state]} />
          <span className="push" />
          {running && attempt.agent && (
            <Button
              icon={RotateCcw}
              title="Cancel it, and repeat it with a note"
              onClick={() => setOverlay({ kind: "redo", turn: attempt.turn })}
            >
              Repeat…
            </Button>
          )}
          {data?.prompt && (
            <Segmented
              label="Part of the turn"
              options={[
                { value: "transcript", label: "Transcript" },
                { value: "prompt", label: "Prompt" },
              ]}
              value={part}
              onChange={setPart}
            />
          )}
        </div>
        <Facts attempt={attempt} />
        {commit && (
          <p className="row">
            <GitCommitHorizontal aria-hidden className="muted" />
            <code>{shortId(commit.commit)}</code>
            <span className="muted truncate">{commit.subject}</span>
            <CopyButton text={commit.commit} label="Copy the commit's id" />
          </p>
        )}
        <Feedback attempt={attempt} />
        {error && <Failure error={error} retry={refetch} />}
      </header>
      {!data ? (
        !error && <Loading what="the transcript" />
      ) : part === "prompt" ? (
        <Scroll label="Prompt" className="padded">
          <pre className="verbatim">{data.prompt}</pre>
        </Scroll>
      ) : data.lines.length === 0 ? (
        <Empty icon={Terminal} title={running ? "Nothing said yet" : "Nothing was printed"}>
          {running ? "Words and tool calls appear here as they come." : "What it wrote is among the run's documents."}
        </Empty>
      ) : (
        <VirtualList label="Transcript" className="transcript" items={data.lines} rowHeight={21} follow={running}>
          {(line) => <TranscriptLine line={line} />}
        </VirtualList>
      )}
    </article>
  );
}

function Facts({ attempt }: { attempt: Attempt }) {
  const now = useNow(attempt.state === "running");
  const facts = [
    attempt.agent,
    moment(attempt.started_at),
    duration(elapsed(attempt, now)),
    attempt.tokens !== null && `${attempt.tokens.toLocaleString("en-GB")} tokens`,
    attempt.cost_usd !== null && describeSpending(spendingOf([attempt])),
    attempt.turn,
  ];
  return <p className="muted truncate">{facts.filter(Boolean).join(" · ")}</p>;
}

function Feedback({ attempt: { state, feedback, saved } }: { attempt: Attempt }) {
  if (feedback.length + saved.length === 0) return null;
  const lines = new Set([...feedback, ...saved.map((patch) => `Undone work was saved to ${patch}`)]);
  return (
    <Scroll label="Feedback" className="feedback" data-tone={ATTEMPT_STATE[state].tone}>
      <ul>
        {[...lines].map((line) => (
          <li key={line} className="verbatim">
            {line}
          </li>
        ))}
      </ul>
    </Scroll>
  );
}
