import { useMemo } from "react";
import type { Comment, RunId } from "../../backend";
import { useStored } from "../../components/useStored";
import { runKey } from "../sidebar/queue";

export interface Draft extends Comment {
  id: number;
}

export interface Drafts {
  comments: Draft[];
  /** The unsaved words of those that are being edited, by id. */
  edits: Record<number, string | undefined>;
  add(comment: Comment): void;
  /** Holds a draft's unsaved words or, with `undefined`, gives them up. */
  edit(id: number, text: string | undefined): void;
  /** Changes a draft's words or, with `null`, drops it. */
  rewrite(id: number, text: string | null): void;
  /** Hands the comments over, and forgets them if that succeeds. */
  send(deliver: (comments: Comment[]) => Promise<unknown>): Promise<void>;
}

/** Comments that are written and not yet sent. They outlast the window. */
export function useDrafts(run: RunId, about: "plan" | "code"): Drafts {
  const key = `${about}\n${runKey(run)}`;
  const [stored, store] = useStored<Draft[]>(`drafts\n${key}`);
  const [edits, storeEdits] = useStored<Drafts["edits"]>(`draft edits\n${key}`);
  const comments = useMemo(() => stored ?? [], [stored]);
  const edit: Drafts["edit"] = (id, text) => storeEdits({ ...edits, [id]: text });
  return {
    comments,
    edits: edits ?? {},
    add: (comment) => store([...comments, { ...comment, id: (comments.at(-1)?.id ?? -1) + 1 }]),
    edit,
    rewrite: (id, text) => {
      store(comments.flatMap((it) => (it.id !== id ? [it] : text === null ? [] : [{ ...it, text }])));
      edit(id, undefined);
    },
    send: async (deliver) => {
      await deliver(comments.map(({ id: _, ...comment }) => comment));
      store(null);
      storeEdits(null);
    },
  };
}
