import type { Diff, DiffedLine } from "../../code/diff";

export type Layout = "unified" | "split";

/** In a unified diff, only `right` is used. */
export interface CodeRow {
  left?: DiffedLine;
  right?: DiffedLine;
}

/** Unchanged lines that are left out, by their numbers in the new file. */
interface Fold {
  first: number;
  last: number;
}

export type Row = CodeRow | Fold;

export const isFold = (row: Row): row is Fold => "first" in row;

/** A row's line in the new file, which is what comments and findings refer to. */
export const lineOf = (row: Row | undefined): number | null => (row && !isFold(row) && row.right?.new) || null;

export const isChange = (row: Row | undefined): boolean =>
  row !== undefined && !isFold(row) && (row.right ?? row.left)?.kind !== "same";

/** The rows of a diff. Distant lines are folded, unless they lie in one of the `open` ranges. */
export function rowsOf(diff: Diff, layout: Layout, open: [number, number][]): Row[] {
  const at = (index: number | null) => (index === null ? undefined : diff.lines[index]);
  const all: CodeRow[] =
    layout === "split"
      ? diff.pairs.map(([left, right]) => ({ left: at(left), right: at(right) }))
      : diff.lines.map((right) => ({ right }));
  const rows: Row[] = [];
  for (const row of all) {
    const line = lineOf(row) ?? 0;
    const opened = diff.whole && open.some(([first, last]) => first <= line && line <= last);
    const previous = rows.at(-1);
    if (!row.right?.distant || opened) rows.push(row);
    else if (previous && isFold(previous)) previous.last = line;
    else rows.push({ first: line, last: line });
  }
  return rows;
}

/** The text of these lines of the new file. */
export function quoteOf(diff: Diff, [first, last]: [number, number]): string {
  return diff.lines
    .filter((line) => line.new !== null && first <= line.new && line.new <= last)
    .map(({ tokens }) => tokens.map(({ text }) => text).join(""))
    .join("\n");
}

/** The index of the nearest row in a direction that passes the test, or -1. */
export function seek(rows: Row[], from: number, step: 1 | -1, wanted: (index: number) => boolean): number {
  for (let index = from + step; index >= 0 && index < rows.length; index += step) {
    if (wanted(index)) return index;
  }
  return -1;
}
