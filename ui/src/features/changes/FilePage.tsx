import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Binary, FileCheck, FileWarning, type LucideIcon } from "lucide-react";
import { addressOf, type ChangedFile, type Changes, call, type RunId } from "../../backend";
import { inWorker } from "../../code/inWorker";
import { Mark } from "../../components/Badge";
import { CopyButton } from "../../components/CopyButton";
import { Scroll } from "../../components/Scroll";
import { Empty, Failure, Loading } from "../../components/states";
import { DiffView, type FileReview } from "./DiffView";
import { FindingCard } from "./FindingCard";
import { Size } from "./Size";
import { FILE_STATUS } from "./status";

interface Props {
  id: RunId;
  changes: Changes;
  file: ChangedFile;
  review: FileReview;
  onSeen(file: ChangedFile, seen: boolean): void;
}

export function FilePage({ id, changes: { from, to }, file, review, onSeen }: Props) {
  const { path, old_path } = file;
  const query = useQuery({
    // Not by `to`: most commits hold only documents, and leave this file as it is.
    queryKey: ["diff", id, from, path, file.content],
    queryFn: async () => {
      const query = { from, to, path, old_path };
      const { patch, old_text, new_text } = await call("file_diff", { ...addressOf(id), query });
      return patch === null ? null : inWorker("buildDiff", { path, patch, oldText: old_text, newText: new_text });
    },
    enabled: !file.binary,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 30_000,
  });

  const instead = (icon: LucideIcon, title: string, text: string) => (
    <Scroll label="Diff" className="padded stack">
      <Empty icon={icon} title={title}>
        {text}
      </Empty>
      {review.findings.map((finding, index) => (
        <FindingCard key={index} finding={finding} />
      ))}
    </Scroll>
  );
  const body = () => {
    const elsewhere = "Open the worktree in your editor to look at it.";
    if (file.binary) return instead(Binary, "This is a binary file", `It has no lines to compare. ${elsewhere}`);
    if (query.error) {
      return <Failure error={query.error} retry={query.refetch} padded />;
    }
    if (query.data === undefined) return <Loading what="the diff" />;
    if (query.data === null) return instead(FileWarning, "This diff is too large to show", elsewhere);
    if (query.data.lines.length === 0) {
      return instead(FileCheck, "No line changed", "The file is empty, or only its name or its mode changed.");
    }
    return <DiffView path={path} diff={query.data} {...review} />;
  };
  return (
    <article className="fill file-page">
      <header className="row">
        <Mark {...FILE_STATUS[file.status]} />
        <h2 className="truncate" title={path}>
          <code>{old_path ? `${old_path} → ${path}` : path}</code>
        </h2>
        <CopyButton text={path} label="Copy the path" />
        <Size {...file} />
        <label className="row" title="Key V">
          <input type="checkbox" name="seen" checked={file.seen} onChange={() => onSeen(file, !file.seen)} />
          Seen
        </label>
      </header>
      {body()}
    </article>
  );
}
