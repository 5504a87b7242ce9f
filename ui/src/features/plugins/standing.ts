import { CircleCheck, CircleDashed, Download, OctagonAlert } from "lucide-react";
import type { PluginOrigin } from "../../app/navigation";
import type { PluginEntry, PluginOffer, PluginTable } from "../../backend";
import type { Look } from "../../components/Badge";

export const GROUPS = ["Enabled here", "Installed", "Come with Tripdeck"] as const;

export function groupOf({ table, installed }: PluginEntry): (typeof GROUPS)[number] {
  return table ? "Enabled here" : installed ? "Installed" : "Come with Tripdeck";
}

export function pluginLook({ table, installed, problem }: PluginEntry): Look {
  if (table && !installed) return { label: "Missing", tone: "bad", icon: OctagonAlert };
  if (problem) return { label: "Blocks runs", tone: "bad", icon: OctagonAlert };
  if (table) return { label: "Enabled", tone: "good", icon: CircleCheck };
  return installed
    ? { label: "Not enabled", tone: "neutral", icon: CircleDashed }
    : { label: "Not installed", tone: "neutral", icon: Download };
}

/** Where to get the version that the repository asks for, if this machine lacks it. */
export function missingOrigin({ name, table, installed }: PluginEntry): PluginOrigin | null {
  const lacks = table && (!installed || (table.sha256 !== null && table.sha256.toLowerCase() !== installed.digest));
  return lacks ? { source: table.source ?? name, sha256: table.sha256 } : null;
}

/** Whether installing it means that the repository moves to another version than it has agreed on. */
export function isUpgrade({ plugin, replaces }: PluginOffer, table: PluginTable | null): boolean {
  if (!table) return false;
  return table.sha256 === null ? replaces !== null : table.sha256.toLowerCase() !== plugin.digest;
}
