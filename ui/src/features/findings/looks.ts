import { Check, CircleX, TriangleAlert } from "lucide-react";
import type { PluginFinding, RunFinding } from "../../backend";
import type { Look } from "../../components/Badge";

export const SEVERITY: Record<PluginFinding["severity"], Look> = {
  error: { label: "Error", tone: "bad", icon: CircleX },
  warning: { label: "Warning", tone: "warn", icon: TriangleAlert },
};

export const RESOLVED: Look = { label: "Resolved", tone: "good", icon: Check };

/** The gravest of the findings that still hold. */
export function findingsLook(findings: RunFinding[]): Look {
  const open = findings.filter(({ open }) => open).map(({ finding }) => finding.severity);
  if (open.length === 0) return RESOLVED;
  return open.includes("error") ? SEVERITY.error : SEVERITY.warning;
}

export function placeOf({ file, line }: PluginFinding): string | null {
  return file !== null && line !== null ? `${file}:${line}` : file;
}
