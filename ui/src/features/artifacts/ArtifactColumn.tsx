import { FileText, Maximize2, MessageSquarePlus, Minimize2 } from "lucide-react";
import { type MouseEvent, useRef, useState } from "react";
import { useShortcuts } from "../../app/useShortcuts";
import type { ArtifactView, Comment } from "../../backend";
import { Button, IconButton } from "../../components/Button";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Empty } from "../../components/states";
import { Markdown } from "../../markdown/Markdown";
import { RoleIcon } from "../../runs/RoleName";
import { capitalize } from "../../text/format";
import type { ArtifactKind } from "../../trip/roles";
import { Composer } from "../comments/Composer";
import { DraftCard } from "../comments/DraftCard";
import type { Drafts } from "../comments/useDrafts";
import { useMarks, useSelection } from "./passages";

interface Props {
  of: ArtifactKind;
  versions: ArtifactView[];
  /** The version and the passage to open on. */
  target: { version: number; quote: string | null } | null;
  drafts: Drafts;
  /** Whether comments can be sent now. */
  writable: boolean;
  /** Whether it has the whole width. */
  alone: boolean;
  onToggleAlone(): void;
  onChanges(artifact: ArtifactView): void;
}

/** As many versions as fit side by side in the narrowest column. */
const MOST_SEGMENTS = 3;

function provenance({ author, origin, status }: ArtifactView, owner: string, latest: boolean): string {
  const why = origin === "Draft" ? null : origin;
  return [capitalize(author ?? owner), why, latest ? status : "superseded"].filter(Boolean).join(" · ");
}

export function ArtifactColumn(props: Props) {
  const {
    of: { kind, owner },
    versions,
    target,
    drafts,
    writable,
    alone,
    onToggleAlone,
    onChanges,
  } = props;
  // With nothing chosen, a new version takes the place of the last as it arrives.
  const [chosen, setChosen] = useState(target?.version ?? null);
  const latest = versions.at(-1);
  const shown = versions.find(({ version }) => version === chosen) ?? latest;
  const choose = (version: number): void => setChosen(version === latest?.version ? null : version);
  const options = versions.map(({ version }) => ({ value: version, label: `v${version}` }));
  const label = `Version of the ${kind}`;

  const body = useRef<HTMLElement>(null);
  const [writing, setWriting] = useState<Comment | null>(null);
  const own = drafts.comments.filter(({ on }) => on.startsWith(`${kind}-`));
  const commentable = writable && shown !== undefined && shown === latest;
  const selection = useSelection(body, commentable);
  const begin = (): void =>
    setWriting({ on: shown?.name ?? "", lines: null, quote: selection?.quote ?? null, text: writing?.text ?? "" });
  useShortcuts({ c: selection !== null && begin });
  const quotes = [...own, ...(writing ? [writing] : [])].flatMap(
    ({ on, quote }) => (on === shown?.name && quote) || [],
  );
  useMarks(body, shown?.path, quotes, shown?.version === target?.version ? (target?.quote ?? null) : null);
  // Pressing a button would otherwise drop the selection that it is about.
  const keepSelection = (event: MouseEvent): void => event.preventDefault();
  return (
    <article className="artifact fill" data-kind={kind}>
      <header>
        <RoleIcon name={owner} />
        <h2 className="truncate">{capitalize(kind)}</h2>
        {shown &&
          (versions.length <= MOST_SEGMENTS ? (
            <Segmented label={label} options={options} value={shown.version} onChange={choose} />
          ) : (
            <select aria-label={label} value={shown.version} onChange={(event) => choose(Number(event.target.value))}>
              {options.map((option) => (
                <option key={option.value} value={option.value}>
                  {option.label}
                </option>
              ))}
            </select>
          ))}
        <IconButton
          icon={alone ? Minimize2 : Maximize2}
          label={alone ? "Show all three" : `Show only the ${kind}`}
          onClick={onToggleAlone}
        />
      </header>
      {shown ? (
        <Scroll ref={body} key={shown.path} label={shown.name} className="artifact-body">
          <p className="provenance muted">
            <span>{provenance(shown, owner, shown === latest)}</span>
            {shown !== versions[0] && (
              <button type="button" className="text-button" onClick={() => onChanges(shown)}>
                What changed?
              </button>
            )}
            {commentable && (
              <button
                type="button"
                className="text-button"
                aria-label={`Comment on the ${kind}`}
                onMouseDown={keepSelection}
                onClick={begin}
              >
                Comment
              </button>
            )}
          </p>
          <Markdown text={shown.body} />
          {selection && (
            <Button
              icon={MessageSquarePlus}
              variant="primary"
              className="button passage-button"
              style={{ top: selection.bottom + 6 }}
              title="Key C"
              onMouseDown={keepSelection}
              onClick={begin}
            >
              Comment
            </Button>
          )}
        </Scroll>
      ) : (
        <Empty icon={FileText} title={`No ${kind} yet`}>
          It appears when the {capitalize(owner)} has drafted it.
        </Empty>
      )}
      {(own.length > 0 || writing) && (
        <div className="artifact-comments">
          {own.map((comment) => (
            <DraftCard key={comment.id} comment={comment} drafts={drafts} quoted />
          ))}
          {writing && (
            <Composer
              key={writing.quote}
              label={`Comment on ${writing.on}`}
              quote={writing.quote}
              text={writing.text}
              onChange={(text) => setWriting({ ...writing, text })}
              onSubmit={(text) => {
                drafts.add({ ...writing, text });
                setWriting(null);
              }}
              onCancel={() => setWriting(null)}
            />
          )}
        </div>
      )}
    </article>
  );
}
