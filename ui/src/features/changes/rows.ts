import type { Diff, DiffedLine } from "../../code/diff";

export type Layout = "unified" | "split";

/** In a unified diff, only `right` is used. */
export interface CodeRow {
  left?: DiffedLine;
  right?: DiffedLine;
}

/** Unchanged lines that are left out, by their numbers in the new file. */
export interface Fold {
  first: number;
  last: number;
}

export type Row = CodeRow | Fold;

export const isFold = (row: Row): row is Fold => "first" in row;

export type Span = [first: number, last: number];

/** Some lines on one side of a file's diff. */
export interface Lines {
  lines: Span;
  /** Whether they are numbered as in the old file. */
  deleted: boolean;
}

/** A row's number in the old or in the new file. */
export function numberOf(row: Row | undefined, deleted: boolean): number | null {
  if (!row || isFold(row)) return null;
  return (deleted ? (row.left ?? row.right)?.old : row.right?.new) ?? null;
}

export const isChange = (row: Row | undefined): boolean =>
  row !== undefined && !isFold(row) && (row.right ?? row.left)?.kind !== "same";

/** The rows of a diff. Distant lines are folded, unless they lie in one of the `open` ranges. */
export function rowsOf(diff: Diff, layout: Layout, open: Span[]): Row[] {
  const at = (index: number | null) => (index === null ? undefined : diff.lines[index]);
  const all: CodeRow[] =
    layout === "split"
      ? diff.pairs.map(([left, right]) => ({ left: at(left), right: at(right) }))
      : diff.lines.map((right) => ({ right }));
  const rows: Row[] = [];
  for (const row of all) {
    const line = numberOf(row, false) ?? 0;
    const opened = diff.whole && open.some(([first, last]) => first <= line && line <= last);
    const previous = rows.at(-1);
    if (!row.right?.distant || opened) rows.push(row);
    else if (previous && isFold(previous)) previous.last = line;
    else rows.push({ first: line, last: line });
  }
  return rows;
}

export function quoteOf(diff: Diff, { lines: [first, last], deleted }: Lines): string {
  const isQuoted = (number: number | null): boolean => number !== null && first <= number && number <= last;
  return diff.lines
    .filter((line) => isQuoted(deleted ? line.old : line.new))
    .map(({ tokens }) => tokens.map(({ text }) => text).join(""))
    .join("\n");
}

/** Whether a change begins here: at its first added line or, if it only deletes, at its last line. */
export function beginsChange(rows: Row[], index: number): boolean {
  const isAdded = (row: Row | undefined): boolean => isChange(row) && numberOf(row, false) !== null;
  if (isAdded(rows[index])) return !isAdded(rows[index - 1]);
  return (
    isChange(rows[index]) &&
    !isChange(rows[index + 1]) &&
    !isAdded(rows[rows.findLastIndex((row, at) => at < index && numberOf(row, false) !== null)])
  );
}

/** The index of the nearest row in a direction that passes the test, or -1. */
export function seek(rows: Row[], from: number, step: 1 | -1, wanted: (index: number) => boolean): number {
  for (let index = from + step; index >= 0 && index < rows.length; index += step) {
    if (wanted(index)) return index;
  }
  return -1;
}
