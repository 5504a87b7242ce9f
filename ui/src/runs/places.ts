import { splitQuote } from "../text/gist";

/** Lines of a file, as a concern names them. */
export interface Place {
  path: string;
  lines: [first: number, last: number];
}

export function placeName({ path, lines: [first, last] }: Place): string {
  return first === last ? `${path}:${first}` : `${path}:${first}-${last}`;
}

/** Reads `path:line` or `path:first-last`. */
export function parsePlace(text: string): Place | null {
  const [, path, first, last = first] = /^(?:\.\/)?(.+?):(\d+)(?:[-–](\d+))?$/.exec(text) ?? [];
  if (!path || path.includes("://") || Number(first) < 1) return null;
  return { path, lines: [Number(first), Math.max(Number(first), Number(last))] };
}

/** The places that a text names in backticks, each once. */
export function placesIn(text: string): Place[] {
  const spans = Array.from(splitQuote(text).rest.matchAll(/`([^`\n]+)`/g), ([, span = ""]) => span);
  return [...new Set(spans)].flatMap((span) => parsePlace(span) ?? []);
}
