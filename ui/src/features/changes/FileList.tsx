import { useRef } from "react";
import { useShortcuts } from "../../app/useShortcuts";
import type { ChangedFile } from "../../backend";
import { SearchField } from "../../components/SearchField";
import { Size } from "../../components/Size";
import { count } from "../../text/format";
import { FileTree } from "./FileTree";
import type { LineRemark } from "./useRemarks";

interface Props {
  all: ChangedFile[];
  /** Those that the filter lets through. */
  files: ChangedFile[];
  shown: ChangedFile | undefined;
  remarks: Map<string, LineRemark[]>;
  filter: string;
  onFilter(filter: string): void;
  onShow(file: ChangedFile): void;
}

/** The changed files beside the diff, with their filter and their totals. */
export function FileList({ all, files, shown, remarks, filter, onFilter, onShow }: Props) {
  const field = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => field.current?.focus() });
  const total = (key: "additions" | "deletions"): number => all.reduce((sum, file) => sum + file[key], 0);

  return (
    <div className="fill file-list">
      <SearchField
        ref={field}
        name="file-filter"
        label="Filter files"
        placeholder="Filter files"
        value={filter}
        onChange={onFilter}
        onEnter={({ currentTarget }) => currentTarget.blur()}
      />
      <p className="row list-heading">
        {all.filter(({ seen }) => seen).length} of {count(all.length, "file")} seen
        <Size additions={total("additions")} deletions={total("deletions")} />
      </p>
      <FileTree files={files} shown={shown} remarks={remarks} onShow={onShow} />
    </div>
  );
}
