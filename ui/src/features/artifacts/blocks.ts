import { diffArrays } from "diff";
import { compare, type Piece } from "./wordDiff";

/** Some blocks of a document, such as paragraphs and lists, against the version before. */
export type Passage =
  | { kind: "same"; blocks: string[] }
  /** One block, in which single words can be marked. */
  | { kind: "edited"; text: string; pieces: Piece[] }
  | { kind: "replaced"; before: string; after: string };

/** Splits Markdown at the blank lines that stand outside code and before no indented line. */
export function blocksOf(markdown: string): string[] {
  const blocks: string[][] = [];
  let fence: string | null = null;
  let isAfterBlank = true;
  for (const line of markdown.split("\n")) {
    const isBlank = line.trim() === "";
    if (fence === null && isAfterBlank && !isBlank && (!/^\s/.test(line) || blocks.length === 0)) blocks.push([]);
    blocks.at(-1)?.push(line);
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark && fence === null) fence = mark;
    else if (mark && fence !== null && mark.startsWith(fence)) fence = null;
    isAfterBlank = isBlank;
  }
  return blocks.map((lines) => lines.join("\n").trimEnd());
}

/** Words are not marked in code, nor in a table that has lost a cell, where they would have no place. */
function passageOf(before: string, after: string): Passage {
  const isProse = ![before, after].some((text) => text === "" || /^\s*(```|~~~)/m.test(text));
  const pieces = isProse ? compare(before, after).flatMap((block) => block.pieces) : [];
  const hasLostCell =
    /^\s*\|/m.test(before) && pieces.some(({ kind, text }) => kind === "removed" && text.includes("|"));
  const isEdited = !hasLostCell && pieces.some(({ kind, text }) => kind === "same" && text.trim() !== "");
  return isEdited ? { kind: "edited", text: after, pieces } : { kind: "replaced", before, after };
}

/** How far ahead a block's new version is looked for. */
const REACH = 4;

/** Pairs each old block with the next new one that is like it. The others were removed or added whole. */
function pairUp(removed: string[], added: string[]): Passage[] {
  const passages: Passage[] = [];
  let unpaired: string[] = [];
  let next = 0;
  const replaceUpTo = (end: number): void => {
    const [before, after] = [unpaired.join("\n\n"), added.slice(next, end).join("\n\n")];
    if (before || after) passages.push({ kind: "replaced", before, after });
    unpaired = [];
  };

  for (const block of removed) {
    const candidates = added.slice(next, next + REACH).map((other) => passageOf(block, other));
    const found = candidates.findIndex(({ kind }) => kind === "edited");
    const edited = candidates[found];
    if (edited) {
      replaceUpTo(next + found);
      passages.push(edited);
      next += found + 1;
    } else {
      unpaired.push(block);
    }
  }
  replaceUpTo(added.length);
  return passages;
}

export function passagesOf(before: string, after: string): Passage[] {
  const passages: Passage[] = [];
  let removed: string[] = [];
  let added: string[] = [];
  const settle = (): void => {
    passages.push(...pairUp(removed, added));
    removed = [];
    added = [];
  };

  for (const change of diffArrays(blocksOf(before), blocksOf(after))) {
    if (change.removed) removed = change.value;
    else if (change.added) added = change.value;
    else {
      settle();
      passages.push({ kind: "same", blocks: change.value });
    }
  }
  settle();
  return passages;
}
