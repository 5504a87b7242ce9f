import { type QueryClient, queryOptions } from "@tanstack/react-query";
import {
  type Attempt,
  addressOf,
  call,
  type EntryKind,
  type RunId,
  type TranscriptAddition,
  type TranscriptPage,
} from ".";
import { runQueriesKey } from "./queries";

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

const transcriptKey = (id: RunId, turn: string, number: number) =>
  [...runQueriesKey(id), "transcript", turn, number] as const;

/** Each read adds the next page. */
export const transcriptQuery = (id: RunId, { turn, number, started_at }: Attempt) =>
  queryOptions({
    queryKey: [...transcriptKey(id, turn, number), started_at],
    queryFn: async ({ client, queryKey }) => {
      const known = (): Transcript => client.getQueryData<Transcript>(queryKey) ?? UNREAD;
      const before = known();
      const page = await call("transcript", { ...addressOf(id), turn, number, cursor: before.cursor });
      // Meanwhile a host may have sent more than it answers with.
      return known().cursor > page.cursor ? known() : extend(before, page);
    },
    structuralSharing: false,
  });

/** Takes what a host has sent unasked. If that would leave a gap or repeat a line, the next read brings it. */
export function addToTranscript(client: QueryClient, id: RunId, addition: TranscriptAddition): void {
  const { turn, number, from, page } = addition;
  client.setQueriesData<Transcript>({ queryKey: transcriptKey(id, turn, number) }, (known) =>
    known?.cursor === from ? extend(known, page) : undefined,
  );
}
