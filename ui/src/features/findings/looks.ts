import { Check, CircleX, Stamp, TriangleAlert } from "lucide-react";
import type { PluginFinding, RunFinding } from "../../backend";
import type { Look } from "../../components/Badge";

export const SEVERITY: Record<PluginFinding["severity"], Look> = {
  error: { label: "Error", tone: "bad", icon: CircleX },
  warning: { label: "Warning", tone: "warn", icon: TriangleAlert },
};

export const RESOLVED: Look = { label: "Resolved", tone: "good", icon: Check };

export const WAIVED: Look = { label: "Waived", tone: "neutral", icon: Stamp };

/** Whether it is neither fixed nor waived. */
export function stands({ open, waiver }: RunFinding): boolean {
  return open && waiver === null;
}

export function blocks(found: RunFinding): boolean {
  return stands(found) && found.finding.severity === "error";
}

/** The gravest of the findings that still stand. */
export function findingsLook(findings: RunFinding[]): Look {
  const open = findings.filter(stands).map(({ finding }) => finding.severity);
  if (open.length === 0) return findings.some(({ waiver }) => waiver) ? WAIVED : RESOLVED;
  return open.includes("error") ? SEVERITY.error : SEVERITY.warning;
}

export function placeOf({ file, line }: PluginFinding): string | null {
  return file !== null && line !== null ? `${file}:${line}` : file;
}
