import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Changes, Comment, Thread } from "../../backend";
import { type Anchor, addressOf, call, type RunDetail, type RunId } from "../../backend";
import type { Draft, Drafts } from "../comments/useDrafts";
import type { Finding } from "./findings";
import { findingsOf } from "./findings";
import type { Span } from "./rows";

/** Something that was said about a file, at the place that it has in the diff on screen. */
export type LineRemark = { key: string; lines: Span | null; deleted: boolean } & (
  | { finding: Finding }
  | { thread: Thread; isChanged: boolean }
  | { draft: Draft }
  | { sent: Comment }
);

const spotKey = ({ on, lines, deleted, at }: Comment): string => JSON.stringify([on, lines, deleted, at]);

/** Where comments that were made on other versions of the code belong in this diff. */
function useAnchors(id: RunId, { from, to }: Changes, comments: Comment[]): (comment: Comment) => Anchor {
  const isHere = ({ at, deleted }: Comment): boolean => !at || at === (deleted ? from : to);
  const moved = comments
    .filter((comment) => !isHere(comment))
    .map((comment) => ({ ...comment, quote: null, text: "" }));
  const keys = moved.map(spotKey);
  const { data } = useQuery({
    queryKey: ["anchors", id, from, to, keys],
    queryFn: async () => {
      const anchors = await call("locate", { ...addressOf(id), from, to, comments: moved });
      return new Map(keys.map((key, index) => [key, anchors[index]]));
    },
    enabled: moved.length > 0,
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (comment) =>
    (isHere(comment) ? undefined : data?.get(spotKey(comment))) ?? {
      path: comment.on,
      lines: comment.lines,
      is_changed: false,
    };
}

/** By the path of a file in the diff: its findings, threads, unsent comments, and comments that the run has yet to take. */
export function useRemarks(id: RunId, run: RunDetail, changes: Changes, drafts: Drafts): Map<string, LineRemark[]> {
  const { trip, findings, remarks, pending } = run;
  const found = useMemo(() => findingsOf({ trip, findings, remarks }), [trip, findings, remarks]);
  const renamed = useMemo(
    () => new Map(changes.files.flatMap(({ old_path, path }) => (old_path ? [[old_path, path]] : []))),
    [changes.files],
  );
  const threads = run.threads.filter(({ anchor }) => anchor !== null);
  const sent = pending.flatMap((request) => (request.kind === "changes" ? request.comments : []));
  // A reply is shown in its thread.
  const unsent = drafts.comments.filter(({ thread }) => !thread);
  const anchorOf = useAnchors(id, changes, [...threads.map(({ comment }) => comment), ...sent, ...unsent]);

  const byPath = new Map<string, LineRemark[]>();
  const add = (path: string, remark: LineRemark): void => void byPath.set(path, [...(byPath.get(path) ?? []), remark]);
  const place = (
    comment: Comment,
    key: string,
    what: { draft: Draft } | { sent: Comment } | { thread: Thread },
  ): void => {
    const { path, lines, is_changed } = anchorOf(comment);
    const deleted = comment.deleted ?? false;
    add(
      (deleted && renamed.get(path)) || path,
      "thread" in what ? { key, lines, deleted, isChanged: is_changed, ...what } : { key, lines, deleted, ...what },
    );
  };

  for (const [index, finding] of found.entries()) {
    // The user's own reviews are the threads.
    if (threads.length > 0 && "review" in finding && finding.review.reviewer === "person") continue;
    add(finding.path, { key: `finding ${index}`, lines: finding.lines, deleted: false, finding });
  }
  for (const thread of threads) place(thread.comment, `thread ${thread.id}`, { thread });
  for (const [index, comment] of sent.entries()) place(comment, `sent ${index}`, { sent: comment });
  for (const draft of unsent) place(draft, `draft ${draft.id}`, { draft });
  return byPath;
}
