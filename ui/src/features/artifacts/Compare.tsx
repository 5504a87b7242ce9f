import { ArrowRight, GitCompareArrows, UnfoldVertical } from "lucide-react";
import { Fragment, useMemo, useState } from "react";
import type { ArtifactView, TripView } from "../../backend";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Empty } from "../../components/states";
import { capitalize, count } from "../../text/format";
import { ARTIFACT_KINDS } from "../../trip/roles";
import { defaultPair, type Pair } from "./pair";
import { Reasons } from "./Reasons";
import { type Block, compare, countWords } from "./wordDiff";

const CONTEXT_LINES = 3;
const MARKS = { same: Fragment, added: "ins", removed: "del" } as const;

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
        label="Artifact to compare"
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
      Every artifact is at its first version. When a review leads to another, the changes show here word by word.
    </Empty>
  );
}

function Difference({ trip, from, to }: { trip: TripView; from: ArtifactView; to: ArtifactView }) {
  const blocks = useMemo(() => compare(from.body, to.body), [from.body, to.body]);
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
        {blocks.map((block, index) => (
          <Passage key={index} block={block} />
        ))}
      </div>
    </Scroll>
  );
}

function Passage({ block: { changed, pieces } }: { block: Block }) {
  const [unfolded, setUnfolded] = useState(false);
  const lines = changed ? [] : (pieces[0]?.text.split(/(?<=\n)/) ?? []);
  const hidden = lines.length - 2 * CONTEXT_LINES;
  if (hidden > CONTEXT_LINES && !unfolded) {
    return (
      <>
        <p className="passage">{lines.slice(0, CONTEXT_LINES).join("")}</p>
        <button type="button" className="fold row" onClick={() => setUnfolded(true)}>
          <UnfoldVertical aria-hidden />
          Show {count(hidden, "unchanged line")}
        </button>
        <p className="passage">{lines.slice(-CONTEXT_LINES).join("")}</p>
      </>
    );
  }
  return (
    <p className="passage" data-changed={changed}>
      {pieces.map(({ kind, text }, index) => {
        const Mark = MARKS[kind];
        return <Mark key={index}>{text}</Mark>;
      })}
    </p>
  );
}
