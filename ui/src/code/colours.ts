import { highlighter } from "@git-diff-view/core";

/** A stretch of one line with one look. */
export interface Token {
  text: string;
  /** highlight.js's classes, as in `hljs-keyword`. */
  scope?: string;
  /** Whether it is the part of a changed line that differs. */
  changed?: boolean;
}

interface Node {
  type: string;
  value?: string;
  properties?: { className?: unknown };
  children?: Node[];
}

/** Past this, colouring takes seconds, and the text is more welcome plain and at once. */
const MOST_CHARACTERS = 400_000;

/** A file's extension or, as for `Makefile`, its name: highlight.js knows languages by these. */
export function languageOf(path: string): string {
  return (path.split(/[/.]/).at(-1) ?? "").toLowerCase();
}

/** The tokens of each line; `null` for a language that is not known, since a guess misleads. */
export function colourLines(text: string, language: string): Token[][] | null {
  if (text.length > MOST_CHARACTERS || !highlighter.hasRegisteredCurrentLang(language)) return null;
  const lines: Token[][] = [[]];
  const walk = ({ value, properties, children = [] }: Node, outer?: string): void => {
    const scope = Array.isArray(properties?.className) ? properties.className.join(" ") : outer;
    for (const [index, piece] of value?.split("\n").entries() ?? []) {
      if (index > 0) lines.push([]);
      if (piece) lines.at(-1)?.push({ text: piece, scope });
    }
    for (const child of children) walk(child, scope);
  };
  walk(highlighter.getHighlighterEngine().highlight(language, text) as Node);
  return lines;
}
