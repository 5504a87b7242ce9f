import type { Piece } from "./wordDiff";

interface Node {
  type: string;
  value?: string;
  children?: Node[];
  data?: { hName: string };
  position?: { start: { offset?: number }; end: { offset?: number } };
}

/** Offsets are into the new text. */
interface Edits {
  added: [start: number, end: number][];
  removed: { at: number; text: string }[];
}

function editsOf(pieces: Piece[]): Edits {
  const edits: Edits = { added: [], removed: [] };
  let at = 0;
  for (const { kind, text } of pieces) {
    if (kind === "added") edits.added.push([at, at + text.length]);
    if (kind !== "removed") at += text.length;
    else edits.removed.push({ at, text: text.replace(/^\s*(?:#+|[-*+>]|\d+[.)]) +|\*\*|`/gm, "").trim() });
  }
  return { ...edits, removed: edits.removed.filter(({ text }) => text !== "") };
}

const marked = (hName: "ins" | "del", child: Node): Node => ({ type: "emphasis", data: { hName }, children: [child] });

/** A remark plugin that marks, in the rendered `source`, what was added to it and what was taken out. */
export function remarkEdits({ source, pieces }: { source: string; pieces: Piece[] }): (tree: Node) => void {
  return (tree) => {
    const { added, removed } = editsOf(pieces);
    const isAdded = (offset: number): boolean => added.some(([start, end]) => start <= offset && offset < end);
    const removedUpTo = (offset: number): Node[] => {
      const due = removed.splice(0, removed.findLastIndex(({ at }) => at <= offset) + 1);
      return due.map(({ text }) => marked("del", { type: "text", value: text }));
    };

    const markText = (value: string, start: number, end: number): Node[] => {
      const nodes: Node[] = [];
      let run = "";
      let isRunAdded = false;
      const endRun = (): void => {
        const text = { type: "text", value: run };
        if (run) nodes.push(isRunAdded ? marked("ins", text) : text);
        run = "";
      };
      let offset = start;
      for (const character of value) {
        // The source also has escapes and indents, which the text lacks.
        const found = source.indexOf(character, offset);
        if (found >= 0 && found < end) offset = found;
        const gone = removedUpTo(offset);
        if (gone.length > 0 || isAdded(offset) !== isRunAdded) endRun();
        nodes.push(...gone);
        isRunAdded = isAdded(offset);
        run += character;
        offset += character.length;
      }
      endRun();
      return [...nodes, ...removedUpTo(end)];
    };

    let lastParent: Node | undefined;
    const visit = (parent: Node): void => {
      parent.children = parent.children?.flatMap((node) => {
        const start = node.position?.start.offset ?? 0;
        const end = node.position?.end.offset ?? 0;
        if (node.type !== "text" && node.type !== "inlineCode") {
          visit(node);
          return [node];
        }
        lastParent = parent;
        if (node.type === "text") return markText(node.value ?? "", start, end);
        const isTouched = added.some(([from, to]) => from < end && start < to);
        return [...removedUpTo(end - 1), isTouched ? marked("ins", node) : node];
      });
    };
    visit(tree);
    lastParent?.children?.push(...removedUpTo(Number.POSITIVE_INFINITY));
  };
}
