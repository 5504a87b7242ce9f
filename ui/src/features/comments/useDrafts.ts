import { useMemo } from "react";
import type { Comment, RunId } from "../../backend";
import { readStored, useStored } from "../../components/useStored";
import { runKey } from "../sidebar/queue";

export interface Draft extends Comment {
  id: number;
}

type About = "plan" | "code";

/** The words of the drafts that are being edited, by id. */
type Edits = Record<number, string | undefined>;

export interface Drafts {
  /** All of them, with the words as they are typed. One that was just begun has none. */
  comments: Draft[];
  /** Those with words. */
  unsent: Draft[];
  isOpen(id: number): boolean;
  /** Adds one with its editor open. */
  begin(comment: Comment): void;
  open(id: number): void;
  type(id: number, text: string): void;
  /** Gives one another place. */
  move(id: number, place: Partial<Comment>): void;
  /** Closes its editor, and keeps it if it has words. */
  close(id: number): void;
  remove(id: number): void;
  /** Whether this editor was opened just now, and not merely drawn again as its line scrolled back. */
  takesFocus(id: number): boolean;
  /** Hands the comments over, and forgets them if that succeeds. */
  send(deliver: (comments: Comment[]) => Promise<unknown>): Promise<void>;
}

let justOpened: string | null = null;

function keysOf(run: RunId, about: About): { drafts: string; edits: string } {
  const key = `${about}\n${runKey(run)}`;
  return { drafts: `drafts\n${key}`, edits: `draft edits\n${key}` };
}

function withEdits(stored: Draft[] | null, edits: Edits | null): Draft[] {
  return (stored ?? []).map((draft) => ({ ...draft, text: edits?.[draft.id] ?? draft.text }));
}

const hasWords = ({ text }: Draft): boolean => text.trim() !== "";

/** The keys of the runs that may have unsent comments. One look is quicker than asking about each of many runs. */
export function runsWithDrafts(): Set<string> {
  return new Set(Object.keys(localStorage).flatMap((key) => /^drafts\n\w+\n(.*)$/s.exec(key)?.[1] ?? []));
}

/** How many comments on a run's plan and code the user has typed and not sent. */
export function unsentCount(run: RunId): number {
  const all = (["plan", "code"] as const).map((about) => keysOf(run, about));
  return all.flatMap(({ drafts, edits }) => withEdits(readStored(drafts), readStored(edits))).filter(hasWords).length;
}

/** Comments that are not sent yet. Every keystroke is stored, so they outlast the view and the window. */
export function useDrafts(run: RunId, about: About): Drafts {
  const keys = keysOf(run, about);
  const [stored, store] = useStored<Draft[]>(keys.drafts);
  const [edits, storeEdits] = useStored<Edits>(keys.edits);
  const comments = useMemo(() => withEdits(stored, edits), [stored, edits]);

  const latest = (): Draft[] => withEdits(readStored(keys.drafts), readStored(keys.edits));
  const setEdit = (id: number, text: string | undefined): void =>
    storeEdits({ ...readStored<Edits>(keys.edits), [id]: text });
  const drop = (isDropped: (draft: Draft) => boolean): void => {
    const all = latest();
    store(all.filter((draft) => !isDropped(draft)));
    for (const { id } of all.filter(isDropped)) setEdit(id, undefined);
  };
  const open = (id: number): void => {
    justOpened = `${keys.drafts} ${id}`;
    setEdit(id, latest().find((draft) => draft.id === id)?.text ?? "");
  };

  return {
    comments,
    unsent: comments.filter(hasWords),
    isOpen: (id) => edits?.[id] !== undefined,
    begin: (comment) => {
      const id = (latest().at(-1)?.id ?? -1) + 1;
      drop((draft) => !hasWords(draft));
      store([...latest(), { ...comment, id }]);
      open(id);
    },
    open,
    type: setEdit,
    move: (id, place) => {
      justOpened = `${keys.drafts} ${id}`;
      store(latest().map((draft) => (draft.id === id ? { ...draft, ...place } : draft)));
    },
    close: (id) => {
      drop((draft) => draft.id === id && !hasWords(draft));
      setEdit(id, undefined);
    },
    remove: (id) => drop((draft) => draft.id === id),
    takesFocus: (id) => {
      const isIt = justOpened === `${keys.drafts} ${id}`;
      if (isIt) justOpened = null;
      return isIt;
    },
    send: async (deliver) => {
      const sent = latest().filter(hasWords);
      await deliver(sent.map(({ id: _, ...comment }) => ({ ...comment, text: comment.text.trim() })));
      // What was typed meanwhile has not been sent.
      drop((draft) => !hasWords(draft) || sent.some(({ id, text }) => id === draft.id && text === draft.text));
    },
  };
}
