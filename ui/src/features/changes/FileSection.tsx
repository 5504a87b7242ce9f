import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, MessageSquare } from "lucide-react";
import { useEffect, useState } from "react";
import { useShortcuts } from "../../app/useShortcuts";
import { addressOf, type ChangedFile, call } from "../../backend";
import { inWorker } from "../../code/inWorker";
import { Badge, Mark } from "../../components/Badge";
import { Boundary } from "../../components/Boundary";
import { Button, IconButton } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Size } from "../../components/Size";
import { Failure } from "../../components/states";
import { count } from "../../text/format";
import { FileLines, LINE_HEIGHT } from "./FileLines";
import { RemarkCards } from "./RemarkCards";
import type { Review } from "./review";
import { FILE_STATUS } from "./status";

/** A file that is only scrolled past is not read. */
const LINGER_MS = 60;
/** Lines of context, and folds, in a usual diff. */
const USUAL_CONTEXT = 8;
const MOST_GUESSED_LINES = 2000;

/** The height of a file's lines before they are read. */
export function guessedHeight({ additions, deletions, status }: ChangedFile): number {
  const context = status === "modified" ? USUAL_CONTEXT : 0;
  return Math.max(2, Math.min(MOST_GUESSED_LINES, additions + deletions + context)) * LINE_HEIGHT;
}

/** One file of the scrolling diff. Its header stays in view while its lines scroll by. */
export function FileSection({ review, file }: { review: Review; file: ChangedFile }) {
  const { path, old_path, seen } = file;
  const { drafts, changes, writable } = review;
  const isCollapsed = review.isCollapsed(file);
  const remarks = review.remarks.get(path)?.length ?? 0;

  const comment = (): void => {
    review.collapse(file, false);
    drafts.begin({ on: path, lines: null, quote: null, text: "", at: changes.to });
  };
  useShortcuts({ c: writable && review.current === path && review.choice?.path !== path && comment });

  return (
    <article className="file-page" data-path={path} data-current={review.current === path}>
      <header className="row">
        <IconButton
          icon={isCollapsed ? ChevronRight : ChevronDown}
          label={`${isCollapsed ? "Show" : "Hide"} the lines of ${path}`}
          onClick={() => review.collapse(file, !isCollapsed)}
        />
        <Mark {...FILE_STATUS[file.status]} />
        <h2 className="truncate" title={path}>
          <code>{old_path ? `${old_path} → ${path}` : path}</code>
        </h2>
        <CopyButton text={path} label="Copy the path" />
        {remarks > 0 && <Badge label={count(remarks, "comment")} tone="neutral" icon={MessageSquare} />}
        <span className="push" />
        <Size {...file} />
        {writable && (
          <Button variant="quiet" onClick={comment}>
            Comment
          </Button>
        )}
        <label className="row" title="Key V">
          <input type="checkbox" name="seen" checked={seen} onChange={() => review.setSeen(file, !seen)} />
          Seen
        </label>
      </header>
      {!isCollapsed && (
        <Boundary name={path}>
          <FileBody review={review} file={file} />
        </Boundary>
      )}
    </article>
  );
}

function FileBody({ review, file }: { review: Review; file: ChangedFile }) {
  const {
    id,
    changes: { from, to },
  } = review;
  const { path, old_path } = file;
  const [hasLingered, setLingered] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLingered(true), LINGER_MS);
    return () => clearTimeout(timer);
  }, []);

  const {
    data: diff,
    error,
    refetch,
  } = useQuery({
    // Not by `to`: most commits have only documents, and leave this file as it is.
    queryKey: ["diff", id, from, path, file.content],
    queryFn: async () => {
      const { patch, old_text, new_text } = await call("file_diff", {
        ...addressOf(id),
        query: { from, to, path, old_path },
      });
      return patch === null ? null : inWorker("buildDiff", { path, patch, oldText: old_text, newText: new_text });
    },
    enabled: hasLingered && !file.binary,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 30_000,
  });

  const instead = (text: string) => (
    <>
      <p className="muted file-note">{text}</p>
      <RemarkCards remarks={review.remarks.get(path) ?? []} review={review} />
    </>
  );
  if (file.binary) return instead("This is a binary file. Open the worktree in your editor to look at it.");
  if (error) return <Failure error={error} retry={refetch} padded />;
  if (diff === undefined) return <div className="file-unread" style={{ height: guessedHeight(file) }} />;
  if (diff === null) return instead("This diff is too large to show. Open the worktree in your editor to look at it.");
  if (diff.lines.length === 0)
    return instead("No line changed. The file is empty, or only its name or its mode changed.");
  return <FileLines review={review} file={file} diff={diff} />;
}
