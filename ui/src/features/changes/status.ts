import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import type { FileStatus } from "../../backend";
import type { Look } from "../../components/Badge";

export const FILE_STATUS: Record<FileStatus, Look> = {
  added: { label: "Added", tone: "good", icon: SquarePlus },
  modified: { label: "Modified", tone: "warn", icon: SquareDot },
  deleted: { label: "Deleted", tone: "bad", icon: SquareMinus },
  renamed: { label: "Renamed", tone: "active", icon: SquareArrowRight },
};
