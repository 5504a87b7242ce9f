import { useCallback, useEffect, useMemo, useRef } from "react";
import { useShortcuts } from "../../app/useShortcuts";
import type { ChangedFile } from "../../backend";
import type { Diff } from "../../code/diff";
import type { Draft } from "../comments/useDrafts";
import type { LineChoice, Review } from "./review";
import { beginsChange, type Lines, numberOf, quoteOf, type Row, seek } from "./rows";

interface Chosen {
  lines: Lines | null;
  /** The row that the keys are at, or -1. */
  cursor: number;
  pick(line: number, deleted: boolean, extend: boolean): void;
}

const linesOf = ({ anchor, head, deleted }: LineChoice): Lines => ({
  lines: [Math.min(anchor, head), Math.max(anchor, head)],
  deleted,
});

/** Chooses lines of one file, with the pointer or the keys, and begins comments on them. */
export function useLineChoice(review: Review, file: ChangedFile, diff: Diff, rows: Row[]): Chosen {
  const { drafts, changes, writable } = review;
  const { path } = file;
  const choice = review.choice?.path === path ? review.choice : null;
  const cursor = useMemo(
    () => (choice ? rows.findIndex((row) => numberOf(row, choice.deleted) === choice.head) : -1),
    [rows, choice],
  );

  const choose = (line: number, deleted: boolean, extend: boolean): LineChoice => {
    const next = { path, deleted, head: line, anchor: extend && choice?.deleted === deleted ? choice.anchor : line };
    review.choose(next);
    return next;
  };
  const placeOf = (chosen: LineChoice) => {
    const { lines, deleted } = linesOf(chosen);
    const on = (deleted && file.old_path) || path;
    return { on, lines, deleted, at: deleted ? changes.from : changes.to, quote: quoteOf(diff, { lines, deleted }) };
  };
  const pickNow = (line: number, deleted: boolean, extend: boolean): void => {
    const before = choice && placeOf(choice);
    const isOnChoice = (draft: Draft): boolean =>
      drafts.isOpen(draft.id) && draft.on === before?.on && String(draft.lines) === String(before.lines);
    const open = extend ? drafts.comments.find(isOnChoice) : undefined;
    const place = placeOf(choose(line, deleted, extend));
    if (open) drafts.move(open.id, place);
    else if (writable) drafts.begin({ ...place, text: "" });
  };
  // The lines are drawn again only when they change, so they get one function that lasts.
  const latest = useRef(pickNow);
  useEffect(() => {
    latest.current = pickNow;
  });
  const pick = useCallback<Chosen["pick"]>((...given) => latest.current(...given), []);

  const move = (step: 1 | -1, extend: boolean, isWanted: (index: number) => boolean = () => true): void => {
    const sideOf = (row: Row | undefined): boolean =>
      extend && choice ? choice.deleted : numberOf(row, false) === null;
    const lineOf = (row: Row | undefined): number | null => numberOf(row, sideOf(row));
    const row = rows[seek(rows, cursor, step, (index) => lineOf(rows[index]) !== null && isWanted(index))];
    const line = lineOf(row);
    if (line !== null) choose(line, sideOf(row), extend);
  };
  const isStop = (index: number): boolean =>
    beginsChange(rows, index) ||
    (review.remarks.get(path) ?? []).some(({ lines, deleted }) => lines?.[1] === numberOf(rows[index], deleted));

  useShortcuts(
    review.current !== path
      ? {}
      : {
          ArrowDown: ({ shiftKey }) => move(1, shiftKey),
          ArrowUp: ({ shiftKey }) => move(-1, shiftKey),
          ".": () => move(1, false, isStop),
          ",": () => move(-1, false, isStop),
          e: () => review.unfold(path, review.unfolded.get(path)?.length ? [] : [[1, diff.lines.length]]),
          c: writable && choice !== null && (() => drafts.begin({ ...placeOf(choice), text: "" })),
          Escape: () => review.choose(null),
        },
  );

  return { lines: choice && linesOf(choice), cursor, pick };
}
