import { ArrowRight, GitCompareArrows, UnfoldVertical } from "lucide-react";
import { useMemo, useState } from "react";
import type { ArtifactView, TripView } from "../../backend";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Empty } from "../../components/states";
import { Markdown, type RemarkPlugin } from "../../markdown/Markdown";
import { capitalize, count } from "../../text/format";
import { ARTIFACT_KINDS } from "../../trip/roles";
import { type Passage, passagesOf } from "./blocks";
import { defaultPair, type Pair } from "./pair";
import { Reasons } from "./Reasons";
import { remarkEdits } from "./remarkEdits";
import { compare, countWords } from "./wordDiff";

/** Unchanged blocks that stay in view on each side of a change. */
const CONTEXT_BLOCKS = 1;

interface ControlsProps {
  artifacts: ArtifactView[];
  pair: Pair;
  onChange(pair: Pair | null): void;
}

export function CompareControls({ artifacts, pair, onChange }: ControlsProps) {
  const versionsOf = (kind: string): ArtifactView[] => artifacts.filter((artifact) => artifact.kind === kind);
  const revised = ARTIFACT_KINDS.filter(({ kind }) => versionsOf(kind).length > 1);
  const select = (end: "from" | "to") => (
    <select
      aria-label={`Compare ${end}`}
      value={pair[end]}
      onChange={(event) => onChange({ ...pair, [end]: event.target.value })}
    >
      {versionsOf(pair.kind).map(({ name, version }) => (
        <option key={name} value={name}>
          v{version}
        </option>
      ))}
    </select>
  );
  return (
    <div className="row push">
      <Segmented<string>
        label="Part to compare"
        options={revised.map(({ kind }) => ({ value: kind, label: capitalize(kind) }))}
        value={pair.kind}
        onChange={(kind) => onChange(defaultPair(versionsOf(kind)))}
      />
      {select("from")}
      <ArrowRight aria-hidden />
      {select("to")}
    </div>
  );
}

export function Compare({ trip, pair }: { trip: TripView; pair: Pair | null }) {
  const { artifacts } = trip;
  const from = artifacts.find(({ name }) => name === pair?.from);
  const to = artifacts.find(({ name }) => name === pair?.to);
  if (from && to) return <Difference key={`${from.name} ${to.name}`} trip={trip} from={from} to={to} />;
  return (
    <Empty icon={GitCompareArrows} title="Nothing to compare yet">
      Each part of the plan is at its first version. When a review leads to another, the changes show here word by word.
    </Empty>
  );
}

function Difference({ trip, from, to }: { trip: TripView; from: ArtifactView; to: ArtifactView }) {
  const blocks = useMemo(() => compare(from.body, to.body), [from.body, to.body]);
  const passages = useMemo(() => passagesOf(from.body, to.body), [from.body, to.body]);
  return (
    <Scroll label="Changes" className="padded">
      <Reasons trip={trip} from={from} to={to} />
      <div className="card difference">
        <header>
          <strong>
            {from.name} → {to.name}
          </strong>
          <span className="muted truncate">{to.origin}</span>
          <span className="muted push">
            {blocks.some(({ changed }) => changed)
              ? `${count(countWords(blocks, "added"), "word")} added, ${countWords(blocks, "removed")} removed`
              : "The text is the same"}
          </span>
        </header>
        {passages.map((passage, index) => (
          <PassageView key={index} passage={passage} />
        ))}
      </div>
    </Scroll>
  );
}

function PassageView({ passage }: { passage: Passage }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const text = (markdown: string, change?: string) =>
    markdown && (
      <div className="passage" data-change={change}>
        <Markdown text={markdown} />
      </div>
    );

  if (passage.kind === "replaced")
    return (
      <>
        {text(passage.before, "removed")}
        {text(passage.after, "added")}
      </>
    );
  if (passage.kind === "edited") {
    const plugin: RemarkPlugin = [remarkEdits, { source: passage.text, pieces: passage.pieces }];
    return (
      <div className="passage" data-change="edited">
        <Markdown text={passage.text} plugin={plugin} />
      </div>
    );
  }

  const { blocks } = passage;
  const hidden = blocks.length - 2 * CONTEXT_BLOCKS;
  if (isUnfolded || hidden < 2) return text(blocks.join("\n\n"));
  return (
    <>
      {text(blocks.slice(0, CONTEXT_BLOCKS).join("\n\n"))}
      <button type="button" className="fold row" onClick={() => setUnfolded(true)}>
        <UnfoldVertical aria-hidden />
        Show {count(hidden, "unchanged paragraph")}
      </button>
      {text(blocks.slice(-CONTEXT_BLOCKS).join("\n\n"))}
    </>
  );
}
