const FIELD =
  /^(- )?\**(author|reviewer|from|to|re|date|about|(new )?artifacts?|round|decision|vote|voter|reviewed[- ]by|status|tree|result)\**:/i;
const LIST_MARK = /^[ \t]*(?:[-*+]|\d{1,2}[.)]) +(?:\[[ x]\] +)?/im;

/** A document without the title and fields at its top, for places that show those already. */
export function withoutHead(markdown: string): string {
  const lines = markdown.split("\n");
  const first = lines.findIndex((line) => line.trim() !== "" && !line.startsWith("# ") && !FIELD.test(line));
  return first < 0 ? "" : lines.slice(first).join("\n");
}

/** A document's first paragraph of prose, as one plain line. Tables, code and asides in italics are passed over. */
export function gist(markdown: string): string {
  const prose = withoutHead(markdown).replace(/^(#+ .*|-{3,}|_[^_\n]+_|\|.*|```[\s\S]*?\n```+)$/gm, "");
  const [first = ""] = prose.trim().split(/\n\s*\n/);
  const [lead, ...items] = first.replace(/\*\*|`|^> ?/gm, "").split(LIST_MARK);
  return `${lead}${items.join(" · ")}`.replace(/\s+/g, " ").slice(0, 400);
}

/** The first fenced block, in which a user's comment quotes what it is about, and the text around it. */
export function splitQuote(markdown: string): { quote: string | null; rest: string } {
  const block = /^(`{3,})text\n([\s\S]*?)\n\1$/m.exec(markdown);
  return { quote: block?.[2] ?? null, rest: block ? markdown.replace(block[0], "") : markdown };
}
