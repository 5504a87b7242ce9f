import { UnfoldVertical } from "lucide-react";
import { useMemo, useState } from "react";
import { useShortcuts } from "../../app/useShortcuts";
import type { Diff } from "../../code/diff";
import { VirtualList } from "../../components/VirtualList";
import { count } from "../../text/format";
import { Composer } from "../comments/Composer";
import { DraftCard } from "../comments/DraftCard";
import type { Drafts } from "../comments/useDrafts";
import { CodeLine } from "./CodeLine";
import { FindingCard } from "./FindingCard";
import type { Finding } from "./findings";
import { isChange, isFold, type Layout, lineOf, quoteOf, type Row, rowsOf, seek } from "./rows";

type Range = [first: number, last: number];

export interface FileReview {
  layout: Layout;
  findings: Finding[];
  drafts: Drafts;
  writable: boolean;
  /** The lines to open on. */
  target: Range | null;
}

/** One file's lines, with what was said about them. Only the rows in view are drawn. */
export function DiffView(props: FileReview & { path: string; diff: Diff }) {
  const { path, diff, layout, findings, drafts, writable, target } = props;
  const [unfolded, setUnfolded] = useState<Range[]>([]);
  const [selection, setSelection] = useState(target && { anchor: target[0], head: target[1] });
  /** The words of the comment that is being written on the selection. */
  const [words, setWords] = useState<string | null>(null);
  const own = drafts.comments.filter(({ on }) => on === path);

  // By value, since the lists are made anew at each keystroke and a long file's rows are costly.
  const open = JSON.stringify([unfolded, [...findings, ...own].map(({ lines }) => lines), [target]].flat());
  const rows = useMemo(() => rowsOf(diff, layout, JSON.parse(open).filter(Boolean)), [diff, layout, open]);
  const drawn = useMemo(() => new Set(rows.map(lineOf)), [rows]);

  const range: Range | null = selection && [
    Math.min(selection.anchor, selection.head),
    Math.max(selection.anchor, selection.head),
  ];
  const cursor = selection ? rows.findIndex((row) => lineOf(row) === selection.head) : -1;
  const select = (line: number | null, extend: boolean): void => {
    if (line !== null) setSelection({ anchor: extend && selection ? selection.anchor : line, head: line });
  };
  const move = (step: 1 | -1, extend: boolean, wanted: (index: number) => boolean = () => true): void => {
    const index = seek(rows, cursor, step, (it) => lineOf(rows[it]) !== null && wanted(it));
    select(lineOf(rows[index]), extend);
  };
  // A run of removed lines has no number in the new file, so the line after it stands in.
  const isStop = (index: number): boolean => {
    const before = rows[index - 1];
    if (findings.some(({ lines }) => lines?.[1] === lineOf(rows[index]))) return true;
    return isChange(before) ? lineOf(before) === null : isChange(rows[index]);
  };
  const compose = (): void => setWords(words ?? "");
  useShortcuts({
    ArrowDown: ({ shiftKey }) => move(1, shiftKey),
    ArrowUp: ({ shiftKey }) => move(-1, shiftKey),
    ".": () => move(1, false, isStop),
    ",": () => move(-1, false, isStop),
    e: () => setUnfolded(unfolded.length > 0 ? [] : [[1, diff.lines.length]]),
    c: writable && compose,
    Escape: words === null && (() => setSelection(null)),
  });

  /** What belongs under a line or, for `null`, to the file: also whatever names a line that is not there. */
  const remarksAt = (line: number | null) => {
    const here = (lines: Range | null): boolean => (lines && drawn.has(lines[1]) ? lines[1] : null) === line;
    const found = findings.filter(({ lines }) => here(lines));
    const drafted = own.filter(({ lines }) => here(lines));
    const composing = words !== null && here(range);
    if (found.length + drafted.length === 0 && !composing) return null;
    const add = (text: string): void => {
      drafts.add({ on: path, lines: range, quote: range && quoteOf(diff, range), text });
      setWords(null);
    };
    return (
      <div className="line-remarks">
        {found.map((finding, index) => (
          <FindingCard key={index} finding={finding} />
        ))}
        {drafted.map((comment) => (
          <DraftCard key={comment.id} comment={comment} drafts={drafts} />
        ))}
        {composing && (
          <Composer
            label={`Comment on ${describe(range)}`}
            text={words}
            onChange={setWords}
            onSubmit={add}
            onCancel={() => setWords(null)}
          />
        )}
      </div>
    );
  };

  const draw = (row: Row) => {
    if (isFold(row)) {
      const unfold = (): void => setUnfolded([...unfolded, [row.first, row.last]]);
      return (
        <button type="button" className="diff-fold row" disabled={!diff.whole} onClick={unfold}>
          <UnfoldVertical aria-hidden />
          {count(row.last - row.first + 1, "unchanged line")}
        </button>
      );
    }
    const line = lineOf(row);
    const pick = (extend: boolean): void => {
      select(line, extend);
      if (writable) compose();
    };
    const selected = line !== null && range !== null && range[0] <= line && line <= range[1];
    return (
      <>
        <CodeLine row={row} layout={layout} selected={selected} writable={writable} onPick={pick} />
        {line !== null && remarksAt(line)}
      </>
    );
  };
  const general = remarksAt(null);
  return (
    <>
      {general && <div className="file-remarks">{general}</div>}
      <VirtualList key={layout} label="Diff" className="diff" items={rows} rowHeight={20} reveal={cursor}>
        {draw}
      </VirtualList>
    </>
  );
}

function describe(range: Range | null): string {
  if (!range) return "this file";
  return range[0] === range[1] ? `line ${range[0]}` : `lines ${range[0]} to ${range[1]}`;
}
