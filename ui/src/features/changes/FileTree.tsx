import { Check, ChevronDown, ChevronRight, MessageSquare } from "lucide-react";
import { useMemo, useState } from "react";
import type { ChangedFile } from "../../backend";
import { Mark } from "../../components/Badge";
import { Size } from "../../components/Size";
import { VirtualList } from "../../components/VirtualList";
import { count } from "../../text/format";
import { FILE_STATUS } from "./status";
import { treeRows } from "./tree";
import type { LineRemark } from "./useRemarks";

interface Props {
  files: ChangedFile[];
  shown: ChangedFile | undefined;
  remarks: Map<string, LineRemark[]>;
  onShow(file: ChangedFile): void;
}

export function FileTree({ files, shown, remarks, onShow }: Props) {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => treeRows(files, closed), [files, closed]);
  const toggle = (folder: string): void => {
    const next = new Set(closed);
    if (!next.delete(folder)) next.add(folder);
    setClosed(next);
  };
  const reveal = rows.findIndex((row) => "file" in row && row.file === shown);
  return (
    <VirtualList label="Changed files" items={rows} rowHeight={26} reveal={reveal}>
      {(row) => {
        const item = { className: "list-item tree-row", style: { paddingLeft: 8 + row.depth * 12 } };
        if ("folder" in row) {
          return (
            <button type="button" {...item} aria-expanded={!row.closed} onClick={() => toggle(row.folder)}>
              {row.closed ? <ChevronRight aria-hidden /> : <ChevronDown aria-hidden />}
              <span className="truncate muted">{row.name}</span>
            </button>
          );
        }
        const { file } = row;
        const comments = remarks.get(file.path)?.length ?? 0;
        return (
          <button type="button" {...item} title={file.path} aria-current={file === shown} onClick={() => onShow(file)}>
            <Mark {...FILE_STATUS[file.status]} />
            <span className={file.seen ? "truncate muted" : "truncate"}>{row.name}</span>
            {comments > 0 && <Mark label={count(comments, "comment")} tone="neutral" icon={MessageSquare} />}
            {file.seen ? <Mark label="Seen" tone="good" icon={Check} /> : <Size {...file} />}
          </button>
        );
      }}
    </VirtualList>
  );
}
