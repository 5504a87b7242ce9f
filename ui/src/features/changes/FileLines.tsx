import { Fragment, useEffect, useMemo, useRef } from "react";
import type { ChangedFile } from "../../backend";
import type { Diff } from "../../code/diff";
import { Chunk } from "./Chunk";
import { CodeLine } from "./CodeLine";
import { FoldRow } from "./FoldRow";
import { RemarkCards } from "./RemarkCards";
import type { Review } from "./review";
import { isFold, numberOf, type Row, rowsOf, type Span } from "./rows";
import { useLineChoice } from "./useLineChoice";
import type { LineRemark } from "./useRemarks";

/** As in `changes.css`. */
export const LINE_HEIGHT = 20;
const CHUNK_ROWS = 50;

/** One file's lines, with what was said about them. */
export function FileLines({ review, file, diff }: { review: Review; file: ChangedFile; diff: Diff }) {
  const { layout, writable, choice } = review;
  const { path } = file;
  const remarks = review.remarks.get(path) ?? [];
  const unfolded = review.unfolded.get(path) ?? [];

  const remarked = remarks.flatMap(({ lines, deleted }) => (lines && !deleted ? [lines] : []));
  // By value, since the lists are made anew at each keystroke and a long file's rows are costly.
  const open = JSON.stringify([...unfolded, ...remarked]);
  const rows = useMemo(() => rowsOf(diff, layout, JSON.parse(open)), [diff, layout, open]);
  const { lines: chosen, cursor, pick } = useLineChoice(review, file, diff, rows);

  // The row under which each remark stands. One whose line is not there belongs to the file.
  const rowOf = ({ lines, deleted }: LineRemark): number =>
    lines ? rows.findIndex((row) => numberOf(row, deleted) === lines[1]) : -1;
  const places = remarks.map(rowOf);
  const remarksAt = (index: number) =>
    places.includes(index) && <RemarkCards remarks={remarks.filter((_, at) => places[at] === index)} review={review} />;

  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const line = choice && cursor >= 0 && element.current?.querySelector("[data-cursor]");
    if (!line || !review.takesReveal()) return;
    const { top, bottom } = line.getBoundingClientRect();
    line.scrollIntoView({ block: bottom < 0 || top > innerHeight ? "center" : "nearest" });
  });

  const draw = (row: Row, index: number) => {
    if (isFold(row)) {
      const unfold = (span: Span): void => review.unfold(path, [...unfolded, span]);
      return (
        <FoldRow
          key={`fold ${row.first}`}
          fold={row}
          hasAbove={index > 0}
          hasBelow={index < rows.length - 1}
          onUnfold={diff.whole ? unfold : undefined}
        />
      );
    }
    const number = chosen && numberOf(row, chosen.deleted);
    const isSelected = chosen && number !== null && chosen.lines[0] <= number && number <= chosen.lines[1];
    return (
      <Fragment key={`${numberOf(row, true)} ${numberOf(row, false)}`}>
        <CodeLine
          row={row}
          layout={layout}
          selected={isSelected ? (chosen.deleted ? "old" : "new") : null}
          isCursor={index === cursor}
          writable={writable}
          onPick={pick}
        />
        {remarksAt(index)}
      </Fragment>
    );
  };

  const starts = Array.from({ length: Math.ceil(rows.length / CHUNK_ROWS) }, (_, index) => index * CHUNK_ROWS);
  return (
    <div ref={element}>
      {remarksAt(-1)}
      {starts.map((start) => {
        const end = Math.min(rows.length, start + CHUNK_ROWS);
        return (
          <Chunk
            key={start}
            estimate={(end - start) * LINE_HEIGHT}
            isNeeded={start === 0 || (start <= cursor && cursor < end)}
          >
            {() => rows.slice(start, end).map((row, index) => draw(row, start + index))}
          </Chunk>
        );
      })}
    </div>
  );
}
