import type { ChangedFile, Changes, RunId } from "../../backend";
import type { Drafts } from "../comments/useDrafts";
import type { Layout, Span } from "./rows";
import type { LineRemark } from "./useRemarks";

/** The lines that the user has chosen in one file. */
export interface LineChoice {
  path: string;
  anchor: number;
  head: number;
  deleted: boolean;
}

/** What every file of the scrolling diff shares. It lives above them, since a file that scrolls away is dropped. */
export interface Review {
  id: RunId;
  changes: Changes;
  layout: Layout;
  drafts: Drafts;
  /** Whether comments can be sent now. */
  writable: boolean;
  remarks: Map<string, LineRemark[]>;
  /** The file that the keys act on. */
  current: string | undefined;
  choice: LineChoice | null;
  /** Whether the chosen line has yet to be brought into view. Asking settles it. */
  takesReveal(): boolean;
  choose(choice: LineChoice | null): void;
  unfolded: ReadonlyMap<string, Span[]>;
  unfold(path: string, spans: Span[]): void;
  isCollapsed(file: ChangedFile): boolean;
  collapse(file: ChangedFile, isCollapsed: boolean): void;
  setSeen(file: ChangedFile, seen: boolean): void;
}
