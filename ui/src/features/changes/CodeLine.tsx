import type { DiffedLine } from "../../code/diff";
import { Tokens } from "../../code/Tokens";
import type { CodeRow, Layout } from "./rows";

interface Props {
  row: CodeRow;
  layout: Layout;
  selected: boolean;
  writable: boolean;
  onPick(extend: boolean): void;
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

export function CodeLine({ row: { left, right }, layout, selected, writable, onPick }: Props) {
  const old = layout === "split" ? left : right;
  return (
    <div className="diff-line" data-layout={layout} data-selected={selected}>
      <span className="line-number" data-kind={old?.kind ?? "absent"}>
        {old?.old}
      </span>
      {layout === "split" && <Text line={left} />}
      {right?.new ? (
        <button
          type="button"
          className="line-number"
          data-kind={right.kind}
          data-line={right.new}
          tabIndex={-1}
          title={writable ? `Comment on line ${right.new}; with Shift, on a range` : undefined}
          // The field that is being written in keeps the keyboard.
          onMouseDown={(event) => event.preventDefault()}
          onClick={(event) => onPick(event.shiftKey)}
        >
          {right.new}
        </button>
      ) : (
        <span className="line-number" data-kind={right?.kind ?? "absent"} />
      )}
      <Text line={right} />
    </div>
  );
}
