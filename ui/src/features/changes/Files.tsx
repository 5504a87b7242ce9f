import { SearchX } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { useMoves, usePlace } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import type { ChangedFile, Changes, RunDetail, RunId } from "../../backend";
import { Boundary } from "../../components/Boundary";
import { Empty } from "../../components/states";
import { parsePlace } from "../../runs/places";
import { count } from "../../text/format";
import type { Drafts } from "../comments/useDrafts";
import { FilePage } from "./FilePage";
import { FileTree } from "./FileTree";
import { findingsOf } from "./findings";
import type { Layout } from "./rows";
import { Size } from "./Size";
import { inTreeOrder } from "./tree";

interface Props {
  id: RunId;
  run: RunDetail;
  changes: Changes;
  layout: Layout;
  drafts: Drafts;
  /** Whether comments can be sent now. */
  writable: boolean;
  onSeen(file: ChangedFile, seen: boolean): void;
}

/** The tree, and one file's diff. The tab's focus is a file's path, or a place in one. */
export function Files({ id, run, changes, layout, drafts, writable, onSeen }: Props) {
  const { focus } = usePlace();
  const { showTab } = useMoves();
  const [filter, setFilter] = useState("");
  const field = useRef<HTMLInputElement>(null);
  const { trip, findings: found, remarks } = run;
  const findings = useMemo(() => findingsOf({ trip, findings: found, remarks }), [trip, found, remarks]);
  const files = useMemo(
    () => inTreeOrder(changes.files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()))),
    [changes.files, filter],
  );

  // A change that is held back opens on the reason.
  const cause = changes.held
    ? findings.find((it) => "byPlugin" in it && files.some(({ path }) => path === it.path))
    : undefined;
  const wanted = focus ?? (cause && (cause.lines ? `${cause.path}:${cause.lines[0]}` : cause.path));
  const named = files.find(({ path }) => path === wanted);
  const place = named || !wanted ? null : parsePlace(wanted);
  const shown = named ?? (place && !filter ? files.find(({ path }) => path === place.path) : files[0]);
  const index = shown ? files.indexOf(shown) : -1;
  const show = (file: ChangedFile | undefined): void => file && showTab("changes", file.path);
  useShortcuts({
    "]": () => show(files[index + 1]),
    "[": () => show(files[index - 1]),
    "/": () => field.current?.focus(),
    v: () => {
      if (!shown) return;
      onSeen(shown, !shown.seen);
      if (!shown.seen) show([...files.slice(index + 1), ...files.slice(0, index)].find(({ seen }) => !seen));
    },
  });

  const total = (key: "additions" | "deletions"): number => changes.files.reduce((sum, file) => sum + file[key], 0);
  return (
    <div className="split">
      <div className="fill file-list">
        <input
          ref={field}
          name="file-filter"
          aria-label="Filter files"
          placeholder="Filter files"
          spellCheck={false}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          onKeyDown={(event) => ["Enter", "Escape"].includes(event.key) && event.currentTarget.blur()}
        />
        <p className="row list-heading">
          {changes.files.filter(({ seen }) => seen).length} of {count(changes.files.length, "file")} seen
          <Size additions={total("additions")} deletions={total("deletions")} />
        </p>
        <FileTree
          files={files}
          shown={shown}
          remarked={[...findings.map(({ path }) => path), ...drafts.comments.map(({ on }) => on)]}
          onShow={show}
        />
      </div>
      {shown ? (
        <Boundary key={shown.path} name={shown.path}>
          <FilePage
            id={id}
            changes={changes}
            file={shown}
            onSeen={onSeen}
            review={{
              layout,
              drafts,
              writable,
              findings: findings.filter(({ path }) => path === shown.path),
              target: place && place.path === shown.path ? place.lines : null,
            }}
          />
        </Boundary>
      ) : (
        <Empty icon={SearchX} title={filter ? "No file matches" : `${place?.path} is not among these changes`}>
          {filter ? "Try fewer letters." : "Choose a file in the list, or open the worktree in your editor."}
        </Empty>
      )}
    </div>
  );
}
