import { useRef, useState } from "react";
import { Boundary } from "../../components/Boundary";
import { Scroll } from "../../components/Scroll";
import { allows } from "../../runs/actions";
import type { RunProps } from "../../runs/props";
import { DraftCard } from "../comments/DraftCard";
import { ThreadCard } from "../comments/ThreadCard";
import type { Drafts } from "../comments/useDrafts";
import { Find } from "./Find";
import { Outline } from "./Outline";
import { PlanDocument } from "./PlanDocument";
import { latestName, type PlanPart } from "./parts";

/** A version to show, and a passage in it. */
export interface Target {
  name: string;
  quote: string | null;
}

interface Props extends RunProps {
  parts: PlanPart[];
  drafts: Drafts;
  target: Target | null;
  onChanges(name: string): void;
}

/** The documents of a plan with their outline: side by side where there is room, and otherwise in one wide column. */
export function PlanReader({ id, run, parts, drafts, target: first, onChanges }: Props) {
  const documents = useRef<HTMLElement>(null);
  const [target, setTarget] = useState(first);
  // By kind. With nothing chosen, a new version takes the place of the last as it arrives.
  const [chosen, setChosen] = useState<Record<string, string | undefined>>({});
  const shownOf = ({ kind, versions }: PlanPart) =>
    versions.find(({ name }) => name === chosen[kind]) ??
    versions.find(({ name }) => name === target?.name) ??
    versions.at(-1);
  const texts = parts.map((part) => shownOf(part)?.body).join("\0");

  const writable = allows(run, "comment");
  const threads = run.threads.filter(
    ({ anchor, state, id: own }) =>
      anchor === null && (state !== "resolved" || drafts.comments.some(({ thread }) => thread === own)),
  );
  const unsent = drafts.comments.filter(({ thread }) => !thread);
  const comments = [...threads.map(({ comment }) => comment), ...unsent];

  return (
    <div className="split plan">
      <div className="fill plan-side">
        <Find documents={documents} texts={texts} />
        <Outline documents={documents} texts={texts} />
      </div>
      <div className="fill plan-main">
        <Scroll label="The plan" ref={documents} className="plan-documents" data-parts={parts.length}>
          {parts.map((part) => (
            <Boundary key={part.kind} name={`The ${part.kind}`}>
              <PlanDocument
                part={part}
                shown={shownOf(part)}
                quotes={comments.flatMap(({ on, quote }) => (on.startsWith(part.kind) && quote) || [])}
                target={target?.name === shownOf(part)?.name ? target : null}
                onChoose={(name) => {
                  setTarget(null);
                  setChosen({ ...chosen, [part.kind]: name === part.versions.at(-1)?.name ? undefined : name });
                }}
                onComment={writable ? (on, quote) => drafts.begin({ on, quote, lines: null, text: "" }) : undefined}
                onChanges={onChanges}
              />
            </Boundary>
          ))}
        </Scroll>
        {comments.length > 0 && (
          <Scroll label="Comments on the plan" className="artifact-comments">
            {threads.map((thread) => {
              const { on, quote } = thread.comment;
              const show = (): void => {
                setChosen({});
                setTarget({ name: on, quote });
              };
              return (
                <ThreadCard
                  key={thread.id}
                  id={id}
                  thread={thread}
                  drafts={drafts}
                  writable={writable}
                  isChanged={latestName(parts, on) !== on}
                  onShow={show}
                />
              );
            })}
            {unsent.map((draft) => (
              <DraftCard key={draft.id} comment={draft} drafts={drafts} quoted />
            ))}
          </Scroll>
        )}
      </div>
    </div>
  );
}
