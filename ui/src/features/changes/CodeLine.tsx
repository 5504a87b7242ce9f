import { memo } from "react";
import type { DiffedLine } from "../../code/diff";
import { Tokens } from "../../code/Tokens";
import type { CodeRow, Layout } from "./rows";

interface Props {
  row: CodeRow;
  layout: Layout;
  /** The side on which it is selected, if it is. */
  selected: "old" | "new" | null;
  isCursor: boolean;
  writable: boolean;
  onPick(line: number, deleted: boolean, extend: boolean): void;
}

const SIGNS = { same: "", added: "+", removed: "−" };

/** Wrapping a minified file's one line would take the page seconds. */
const MOST_CHARACTERS = 2000;

function Text({ line }: { line: DiffedLine | undefined }) {
  let room = MOST_CHARACTERS;
  const tokens = (line?.tokens ?? []).flatMap((token) => {
    const text = token.text.slice(0, Math.max(0, room));
    room -= token.text.length;
    return text ? [{ ...token, text }] : [];
  });
  return (
    <code data-kind={line?.kind ?? "absent"} data-sign={line && SIGNS[line.kind]}>
      <Tokens tokens={tokens} />
      {room < 0 && <em className="muted"> and {-room} more characters</em>}
    </code>
  );
}

export const CodeLine = memo(function CodeLine({
  row: { left, right },
  layout,
  selected,
  isCursor,
  writable,
  onPick,
}: Props) {
  const old = layout === "split" ? left : right;

  const number = (line: DiffedLine | undefined, deleted: boolean) => {
    const value = deleted ? line?.old : line?.new;
    // An unchanged line is commented on by its new number.
    if (!value || (deleted && line?.kind !== "removed")) {
      return (
        <span className="line-number" data-kind={line?.kind ?? "absent"}>
          {value}
        </span>
      );
    }
    return (
      <button
        type="button"
        className="line-number"
        data-kind={line?.kind}
        data-line={deleted ? `-${value}` : value}
        tabIndex={-1}
        title={writable ? `Comment on ${deleted ? "deleted " : ""}line ${value}; with Shift, on a range` : undefined}
        // The field that is being written in keeps the keyboard.
        onMouseDown={(event) => event.preventDefault()}
        onClick={(event) => onPick(value, deleted, event.shiftKey)}
      >
        {value}
      </button>
    );
  };

  return (
    <div
      className="diff-line"
      data-layout={layout}
      data-selected={selected ?? undefined}
      data-cursor={isCursor || undefined}
    >
      {number(old, true)}
      {layout === "split" && <Text line={left} />}
      {number(right, false)}
      <Text line={right} />
    </div>
  );
});
