import { DiffFile, type DiffLine, DiffLineType } from "@git-diff-view/core";
import { colourLines, languageOf, type Token } from "./colours";

interface DiffSource {
  path: string;
  patch: string;
  oldText: string | null;
  newText: string | null;
}

export interface DiffedLine {
  kind: "same" | "added" | "removed";
  /** Its numbers in the old and in the new file. */
  old: number | null;
  new: number | null;
  /** Whether it is far from every change. */
  distant: boolean;
  tokens: Token[];
}

export interface Diff {
  /** The whole file, in the order of a unified diff. */
  lines: DiffedLine[];
  /** The rows of a split diff, as indexes into `lines`. */
  pairs: [left: number | null, right: number | null][];
  /** Whether the text of distant lines is known. */
  whole: boolean;
}

/** Cuts tokens at the ends of the part that differs from the line's counterpart. */
function markChange(tokens: Token[], line: DiffLine | undefined): Token[] {
  if (!line?.changes?.hasLineChange) return tokens;
  const { location, length } = line.changes.range;
  let offset = 0;
  return tokens.flatMap(({ text, scope }) => {
    const from = Math.max(0, location - offset);
    const to = Math.max(0, location + length - offset);
    offset += text.length;
    return [
      { text: text.slice(0, from), scope },
      { text: text.slice(from, to), scope, changed: true },
      { text: text.slice(to), scope },
    ].filter((piece) => piece.text);
  });
}

function kindOf(line: DiffLine | undefined): DiffedLine["kind"] {
  if (line?.type === DiffLineType.Add) return "added";
  return line?.type === DiffLineType.Delete ? "removed" : "same";
}

/** Has git-diff-view align a patch, and returns plain data that can leave a worker. */
export function buildDiff({ path, patch, oldText, newText }: DiffSource): Diff {
  if (!/^@@ /m.test(patch)) return { lines: [], pairs: [], whole: true };
  const file = new DiffFile(path, oldText ?? "", path, newText ?? "", [patch]);
  file.initRaw();
  file.buildUnifiedDiffLines();
  file.buildSplitDiffLines();
  const [oldColours, newColours] = [oldText, newText].map((text) => text && colourLines(text, languageOf(path)));

  const lines: DiffedLine[] = [];
  const byOld = new Map<number | undefined, number>();
  const byNew = new Map<number | undefined, number>();
  for (let index = 0; index < file.unifiedLineLength; index += 1) {
    const { oldLineNumber, newLineNumber, value = "", diff, isHidden } = file.getUnifiedLine(index);
    // What follows a file's last line break is no line.
    if (!diff && value === "") continue;
    const coloured = newLineNumber ? newColours?.[newLineNumber - 1] : oldColours?.[(oldLineNumber ?? 0) - 1];
    const tokens = Array.isArray(coloured) ? coloured : [{ text: value.replace(/\n$/, "") }];
    if (oldLineNumber) byOld.set(oldLineNumber, lines.length);
    if (newLineNumber) byNew.set(newLineNumber, lines.length);
    lines.push({
      kind: kindOf(diff),
      old: oldLineNumber ?? null,
      new: newLineNumber ?? null,
      distant: isHidden === true,
      tokens: markChange(tokens, diff),
    });
  }

  const pairs = Array.from({ length: file.splitLineLength }, (_, index): Diff["pairs"][number] => [
    byOld.get(file.getSplitLeftLine(index).lineNumber) ?? null,
    byNew.get(file.getSplitRightLine(index).lineNumber) ?? null,
  ]).filter(([left, right]) => left !== null || right !== null);
  return { lines, pairs, whole: oldText !== null || newText !== null };
}
