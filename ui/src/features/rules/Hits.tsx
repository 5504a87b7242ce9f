import "./rules.css";
import { Ban, CircleHelp } from "lucide-react";
import { useState } from "react";
import type { Hit, HitKind, Replay } from "../../backend";
import { Badge, type Look } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Spans } from "../../components/Spans";
import { count, shortId } from "../../text/format";
import { SEVERITY } from "../findings/looks";

const COMMITS_AT_ONCE = 20;

const KINDS: Record<HitKind, Look> = {
  ...SEVERITY,
  ask: { label: "Would ask you", tone: "warn", icon: CircleHelp },
  deny: { label: "Would deny", tone: "bad", icon: Ban },
};

interface Props {
  hits: Hit[];
  /** Leaves out the messages, which for a single rule are all the same. */
  brief?: boolean;
}

export function Hits({ hits, brief }: Props) {
  return (
    <ul className="hits divided">
      {hits.map(({ kind, file, line, text, message }, index) => (
        <li key={index}>
          <div className="row">
            <Badge {...KINDS[kind]} />
            {file && <code className="truncate">{line ? `${file}:${line}` : file}</code>}
          </div>
          {text && <code className="hit-line">{text}</code>}
          {!(brief && text) && (
            <p className="verbatim">
              <Spans text={message} />
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

function summary({ commits, commits_with_hits, hits, listed }: Replay): string {
  if (hits === 0) return `No hits in the last ${count(commits, "commit")}.`;

  const shown = listed.reduce((sum, commit) => sum + commit.hits.length, 0);
  const rest = shown < hits ? ` The first ${shown} are listed.` : "";
  return `${count(hits, "hit")} in ${commits_with_hits} of the last ${count(commits, "commit")}.${rest}`;
}

/** What a plugin would have said of the latest commits, newest first. */
export function ReplayResult({ replay, brief }: { replay: Replay; brief?: boolean }) {
  const [limit, setLimit] = useState(COMMITS_AT_ONCE);
  return (
    <>
      <p role="status">{summary(replay)}</p>
      {replay.note && <p className="muted">{replay.note}</p>}
      {replay.listed.slice(0, limit).map(({ commit, subject, hits }) => (
        <div key={commit} className="card replayed">
          <header className="row">
            <code className="muted">{shortId(commit)}</code>
            <span className="truncate">{subject}</span>
          </header>
          <Hits hits={hits} brief={brief} />
        </div>
      ))}
      {replay.listed.length > limit && (
        <Button onClick={() => setLimit(limit + COMMITS_AT_ONCE)}>Show older commits</Button>
      )}
    </>
  );
}
