import { FileText, MessageSquarePlus } from "lucide-react";
import type { MouseEvent } from "react";
import { useRef } from "react";
import { useShortcuts } from "../../app/useShortcuts";
import { Button } from "../../components/Button";
import { Empty } from "../../components/states";
import { Markdown } from "../../markdown/Markdown";
import { RoleIcon } from "../../runs/RoleName";
import { capitalize } from "../../text/format";
import type { Target } from "./PlanReader";
import type { PlanPart } from "./parts";
import { useMarks, useSelection } from "./passages";

interface Props {
  part: PlanPart;
  shown: PlanPart["versions"][number] | undefined;
  /** The passages that comments are about. */
  quotes: string[];
  target: Target | null;
  onChoose(name: string): void;
  /** Absent while no comment can be sent. */
  onComment?(on: string, quote: string | null): void;
  onChanges(name: string): void;
}

/** Pressing a button would otherwise drop the selection that it is about. */
const keepSelection = (event: MouseEvent): void => event.preventDefault();

export function PlanDocument({
  part: { kind, owner, about, versions },
  shown,
  quotes,
  target,
  onChoose,
  onComment,
  onChanges,
}: Props) {
  const body = useRef<HTMLDivElement>(null);
  const isLatest = shown !== undefined && shown === versions.at(-1);
  const isCommentable = isLatest && onComment !== undefined;
  const selection = useSelection(body, isCommentable);
  const comment = (): void => {
    if (shown) onComment?.(shown.name, selection?.quote ?? null);
  };
  useShortcuts({ c: selection !== null && comment });
  useMarks(body, shown?.body, quotes, target);

  const provenance = shown && [
    capitalize(shown.author ?? owner),
    shown.origin !== "Draft" && shown.origin,
    isLatest ? shown.status : "superseded",
  ];

  return (
    <article className="artifact" data-kind={kind}>
      <header>
        <RoleIcon name={owner} />
        <h2>{capitalize(kind)}</h2>
        <p className="muted truncate" title={about}>
          {about}
        </p>
        {versions.length > 1 && (
          <select
            aria-label={`Version of the ${kind}`}
            value={shown?.name}
            onChange={(event) => onChoose(event.target.value)}
          >
            {versions.map(({ name, version }) => (
              <option key={name} value={name}>
                v{version}
              </option>
            ))}
          </select>
        )}
      </header>
      {shown ? (
        <div ref={body} className="artifact-body">
          <p className="provenance muted">
            <span>{provenance?.filter(Boolean).join(" · ")}</span>
            {shown !== versions[0] && (
              <button type="button" className="text-button" onClick={() => onChanges(shown.name)}>
                What changed?
              </button>
            )}
            {isCommentable && (
              <button
                type="button"
                className="text-button"
                aria-label={`Comment on the ${kind}`}
                onMouseDown={keepSelection}
                onClick={comment}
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
              onClick={comment}
            >
              Comment
            </Button>
          )}
        </div>
      ) : (
        <Empty icon={FileText} title={`No ${kind} yet`}>
          It appears when the {capitalize(owner)} has drafted it.
        </Empty>
      )}
    </article>
  );
}
