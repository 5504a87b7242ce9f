import type { Comment, RunId } from "../../backend";
import { useStored } from "../../components/useStored";
import { runKey } from "../sidebar/queue";

export interface Drafts {
  comments: Comment[];
  add(comment: Comment): void;
  /** Changes a comment's words or, with `null`, drops it. */
  rewrite(comment: Comment, text: string | null): void;
  clear(): void;
}

const NONE: Comment[] = [];

/** Comments that are written and not yet sent. They outlast the window. */
export function useDrafts(id: RunId, about: "plan" | "code"): Drafts {
  const [stored, store] = useStored<Comment[]>(`drafts\n${about}\n${runKey(id)}`);
  const comments = stored ?? NONE;
  return {
    comments,
    add: (comment) => store([...comments, comment]),
    rewrite: (comment, text) =>
      store(comments.flatMap((it) => (it !== comment ? [it] : text === null ? [] : [{ ...it, text }]))),
    clear: () => store(null),
  };
}
