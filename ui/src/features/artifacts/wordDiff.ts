import { type Change, diffLines, diffWordsWithSpace } from "diff";

export interface Piece {
  kind: "same" | "added" | "removed";
  text: string;
}

/** A run of lines that is either untouched or holds changes. */
export interface Block {
  changed: boolean;
  pieces: Piece[];
}

/** The search is quadratic in the edits. Beyond this many, a passage is shown as replaced whole. */
const MOST_EDITS = 1200;
/** Below this share of common text, single words in common are chance, and marking them is noise. */
const LEAST_LIKENESS = 0.3;

function replacement(before: string, after: string): Piece[] {
  const pieces: Piece[] = [
    { kind: "removed", text: before },
    { kind: "added", text: after },
  ];
  return pieces.filter(({ text }) => text !== "");
}

/** Gathers neighbouring changes into one, across the blank space that `isGlue` accepts. */
function gather(changes: Change[], isGlue: (text: string) => boolean): (string | [string, string])[] {
  const runs: (string | [string, string])[] = [];
  for (const [index, { added, removed, value }] of changes.entries()) {
    const last = runs.at(-1);
    const open = Array.isArray(last) ? last : null;
    const glue = open !== null && index < changes.length - 1 && isGlue(value);
    if (!added && !removed && !glue) {
      runs.push(value);
      continue;
    }
    const run = open ?? ["", ""];
    if (!open) runs.push(run);
    if (!added) run[0] += value;
    if (!removed) run[1] += value;
  }
  return runs;
}

function compareWords(before: string, after: string): Piece[] {
  const changes = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  if (!changes) return replacement(before, after);
  const runs = gather(changes, (text) => /^ +$/.test(text));
  const common = runs.reduce((sum, run) => sum + (typeof run === "string" ? run.length : 0), 0);
  if (common < LEAST_LIKENESS * Math.min(before.length, after.length)) return replacement(before, after);
  return runs.flatMap((run): Piece[] =>
    typeof run === "string" ? [{ kind: "same", text: run }] : replacement(...run),
  );
}

/** Compares by line first, so that the costly word comparison sees only what changed. */
export function compare(before: string, after: string): Block[] {
  const ended = (text: string): string => (text.endsWith("\n") ? text : `${text}\n`);
  const lines = diffLines(ended(before), ended(after), { maxEditLength: MOST_EDITS * 4 });
  if (!lines) return [{ changed: true, pieces: replacement(before, after) }];
  return gather(lines, () => false).map((run) =>
    typeof run === "string"
      ? { changed: false, pieces: [{ kind: "same", text: run }] }
      : { changed: true, pieces: compareWords(...run) },
  );
}

export function countWords(blocks: Block[], kind: Piece["kind"]): number {
  const pieces = blocks.flatMap((block) => block.pieces).filter((piece) => piece.kind === kind);
  return pieces.reduce((sum, { text }) => sum + (text.match(/\S+/g)?.length ?? 0), 0);
}
