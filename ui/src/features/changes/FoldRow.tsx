import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-react";
import { count } from "../../text/format";
import type { Fold, Span } from "./rows";

/** How many lines one click shows. */
const STEP = 20;

interface Props {
  fold: Fold;
  /** Whether changed lines stand above it, and below it. */
  hasAbove: boolean;
  hasBelow: boolean;
  /** Absent where the file is too large for its other lines to be known. */
  onUnfold?(span: Span): void;
}

/** Unchanged lines that are left out, and the ways to show them. */
export function FoldRow({ fold: { first, last }, hasAbove, hasBelow, onUnfold }: Props) {
  const total = last - first + 1;
  const isLong = onUnfold !== undefined && total > STEP;

  return (
    <div className="diff-fold row">
      <button type="button" className="row" disabled={!onUnfold} onClick={() => onUnfold?.([first, last])}>
        <UnfoldVertical aria-hidden />
        {count(total, "unchanged line")}
      </button>
      {isLong && hasAbove && (
        <button type="button" className="row" onClick={() => onUnfold([first, first + STEP - 1])}>
          <ArrowDownFromLine aria-hidden />
          Show the next {STEP}
        </button>
      )}
      {isLong && hasBelow && (
        <button type="button" className="row" onClick={() => onUnfold([last - STEP + 1, last])}>
          <ArrowUpFromLine aria-hidden />
          Show the last {STEP}
        </button>
      )}
    </div>
  );
}
