import type { EntryKind, TranscriptPage } from "../../backend";

/** Transcripts are kept by line, so that one huge entry scrolls as lightly as many small ones. */
export interface Line {
  kind: EntryKind;
  text: string;
  /** Whether it opens a message, a tool call or the like. */
  first: boolean;
}

export interface Transcript {
  prompt: string | null;
  lines: Line[];
  /** Whether the last line has had its line break. */
  closed: boolean;
  cursor: number;
  more: boolean;
}

export const UNREAD: Transcript = { prompt: null, lines: [], closed: true, cursor: 0, more: true };

const STREAMED: EntryKind[] = ["message", "thought", "output"];

/** Adds a page. Streamed entries arrive in fragments, which may end in the middle of a word. */
export function extend(transcript: Transcript, page: TranscriptPage): Transcript {
  const lines = page.entries.length > 0 ? transcript.lines.slice() : transcript.lines;
  let { closed } = transcript;
  for (const { kind, text } of page.entries) {
    const last = lines.at(-1);
    const continues = last?.kind === kind && STREAMED.includes(kind);
    for (const [index, piece] of text
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)
      .entries()) {
      if (index === 0 && continues && !closed) lines[lines.length - 1] = { ...last, text: last.text + piece };
      else lines.push({ kind, text: piece, first: index === 0 && !continues });
    }
    closed = text.endsWith("\n");
  }
  return { prompt: transcript.prompt ?? page.prompt, lines, closed, cursor: page.cursor, more: page.more };
}
