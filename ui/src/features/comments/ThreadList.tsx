import { useState } from "react";
import { useMoves } from "../../app/navigation";
import type { Thread } from "../../backend";
import { Panel } from "../../components/Panel";
import { allows } from "../../runs/actions";
import { placeName } from "../../runs/places";
import type { RunProps } from "../../runs/props";
import { passageFocus } from "../artifacts/focus";
import { ThreadCard } from "./ThreadCard";
import { useDrafts } from "./useDrafts";
/** Every thread of a run, the open ones first. */
export function ThreadList({ id, run }: RunProps) {
  const { showTab } = useMoves();
  const plan = useDrafts(id, "plan");
  const code = useDrafts(id, "code");
  // Resolving one does not move it away from under the pointer.
  const [wereResolved] = useState(new Set(run.threads.filter(({ state }) => state === "resolved").map((it) => it.id)));
  const threads = run.threads.toSorted(
    (one, other) => Number(wereResolved.has(one.id)) - Number(wereResolved.has(other.id)),
  );

  const show = ({ anchor, comment }: Thread): void => {
    if (!anchor) showTab("artifacts", passageFocus(comment.on, comment.quote));
    else
      showTab(
        "changes",
        anchor.lines && !comment.deleted ? placeName({ path: anchor.path, lines: anchor.lines }) : anchor.path,
      );
  };

  return (
    <Panel title="Your comments" aside={`${run.summary.open_threads} of ${run.threads.length} open`}>
      <div className="threads">
        {threads.map((thread) => (
          <ThreadCard
            key={thread.id}
            id={id}
            thread={thread}
            drafts={thread.anchor ? code : plan}
            writable={allows(run, thread.anchor ? "change" : "comment")}
            isChanged={thread.anchor?.is_changed ?? false}
            onShow={() => show(thread)}
          />
        ))}
      </div>
    </Panel>
  );
}
