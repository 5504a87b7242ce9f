import { useVirtualizer } from "@tanstack/react-virtual";
import { SearchX } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { usePlace } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import type { ChangedFile, Changes } from "../../backend";
import { tell } from "../../components/notices";
import { Scroll } from "../../components/Scroll";
import { Empty } from "../../components/states";
import { parsePlace } from "../../runs/places";
import type { RunProps } from "../../runs/props";
import type { Drafts } from "../comments/useDrafts";
import { placeOf, stands } from "../findings/looks";
import { FileList } from "./FileList";
import { FileSection, guessedHeight } from "./FileSection";
import type { LineChoice, Review } from "./review";
import type { Layout, Span } from "./rows";
import { inTreeOrder } from "./tree";
import { useRemarks } from "./useRemarks";

/** As in `changes.css`. */
const HEADER_HEIGHT = 39;

interface Props extends RunProps {
  changes: Changes;
  layout: Layout;
  drafts: Drafts;
  /** Whether comments can be written. */
  writable: boolean;
  onSeen(file: ChangedFile, seen: boolean): void;
}

/** The tree, and one scrolling diff of all files. The tab's focus is a file's path, or a place in one. */
export function Files({ id, run, changes, layout, drafts, writable, onSeen }: Props) {
  const { focus } = usePlace();
  const [filter, setFilter] = useState("");
  const files = useMemo(
    () => inTreeOrder(changes.files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()))),
    [changes.files, filter],
  );
  const remarks = useRemarks(id, run, changes, drafts);

  const [chosenPath, setCurrent] = useState<string | null>(null);
  const [choice, setChoice] = useState<LineChoice | null>(null);
  const [unfolded, setUnfolded] = useState<ReadonlyMap<string, Span[]>>(new Map());
  const [collapsed, setCollapsed] = useState<ReadonlyMap<string, boolean>>(new Map());
  const isRevealDue = useRef(false);
  const index = Math.max(
    0,
    files.findIndex(({ path }) => path === chosenPath),
  );
  const current = files[index];
  const isCollapsed = (file: ChangedFile): boolean => collapsed.get(file.path) ?? file.seen;

  const viewport = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: files.length,
    getItemKey: useCallback((at: number) => files[at]?.path ?? at, [files]),
    getScrollElement: () => viewport.current,
    estimateSize: (at) => HEADER_HEIGHT + (files[at] && !isCollapsed(files[at]) ? guessedHeight(files[at]) : 0),
    overscan: 1,
  });
  // A file that grows while it is on screen must not move the lines above the change.
  list.shouldAdjustScrollPositionOnItemSizeChange = (item) => item.end <= (viewport.current?.scrollTop ?? 0) + 1;

  const collapse = ({ path }: ChangedFile, value: boolean): void => {
    setCollapsed((old) => new Map(old).set(path, value));
    // Its header was held at the top, and would go out of view with its lines.
    const start = list.getVirtualItems().find(({ key }) => key === path)?.start;
    if (value && start !== undefined && start < (viewport.current?.scrollTop ?? 0)) list.scrollToOffset(start);
  };
  const setSeen = (file: ChangedFile, seen: boolean): void => {
    onSeen(file, seen);
    collapse(file, seen);
  };
  const choose = (next: LineChoice | null): void => {
    isRevealDue.current = next !== null;
    setChoice(next);
    if (next) setCurrent(next.path);
  };
  const show = (file: ChangedFile | undefined): void => {
    if (!file) return;
    setCurrent(file.path);
    list.scrollToIndex(files.indexOf(file), { align: "start" });
  };
  const unfold = (path: string, spans: Span[]): void => setUnfolded((old) => new Map(old).set(path, spans));

  // A change that a plugin holds back opens on the reason.
  const objection = run.findings.find(
    (found) => stands(found) && !found.document && found.finding.file !== null,
  )?.finding;
  const wanted = focus ?? (changes.held && objection ? placeOf(objection) : null);
  const goTo = useEffectEvent((name: string) => {
    const place = files.some(({ path }) => path === name) ? null : parsePlace(name);
    const file = files.find(({ path, old_path }) => [path, old_path].includes(place?.path ?? name));
    if (!file) return tell(`${place?.path ?? name} is not among these changes.`);
    collapse(file, false);
    if (!place) return show(file);
    list.scrollToOffset(list.getOffsetForIndex(files.indexOf(file), "start")?.[0] ?? 0);
    unfold(file.path, [...(unfolded.get(file.path) ?? []), place.lines]);
    choose({ path: file.path, anchor: place.lines[0], head: place.lines[1], deleted: false });
  });
  useEffect(() => {
    if (wanted) goTo(wanted);
  }, [wanted]);

  // The keys stay with a file for as long as any of it is in view.
  const followScroll = ({ scrollTop, clientHeight }: HTMLElement): void => {
    const top = list.getVirtualItemForOffset(scrollTop + 1)?.index ?? 0;
    const bottom = list.getVirtualItemForOffset(scrollTop + clientHeight - 1)?.index ?? top;
    if (index < top || index > bottom) setCurrent(files[top]?.path ?? null);
  };

  useShortcuts({
    "]": () => show(files[index + 1]),
    "[": () => show(files[index - 1]),
    v: () => {
      if (!current) return;
      setSeen(current, !current.seen);
      if (!current.seen) show([...files.slice(index + 1), ...files.slice(0, index)].find(({ seen }) => !seen));
    },
  });

  const takesReveal = (): boolean => {
    const isDue = isRevealDue.current;
    isRevealDue.current = false;
    return isDue;
  };
  const review: Review = {
    id,
    changes,
    layout,
    drafts,
    remarks,
    choice,
    choose,
    takesReveal,
    unfolded,
    unfold,
    isCollapsed,
    collapse,
    setSeen,
    writable,
    current: current?.path,
  };

  return (
    <div className="split">
      <FileList
        all={changes.files}
        files={files}
        shown={current}
        remarks={remarks}
        filter={filter}
        onFilter={setFilter}
        onShow={show}
      />
      <Scroll label="Diff" className="diff" ref={viewport} onScroll={(event) => followScroll(event.currentTarget)}>
        {files.length === 0 && (
          <Empty icon={SearchX} title="No file matches">
            Try fewer letters.
          </Empty>
        )}
        <div className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index: at, start }) => (
            <div key={key} data-index={at} ref={list.measureElement} style={{ top: start }}>
              {files[at] && <FileSection review={review} file={files[at]} />}
            </div>
          ))}
        </div>
      </Scroll>
    </div>
  );
}
