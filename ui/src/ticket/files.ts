import { Check, CircleHelp, X } from "lucide-react";
import type { HandoffFile } from "../backend";
import type { Look } from "../components/Badge";
import { TRIPDECK } from "../runs/roles";

/** The reports that judge the code, in the order of the stages. */
export const REPORTS = [
  { kind: "checks", title: "Checks", by: "Run by Tripdeck" },
  { kind: "review", title: "Review", by: "By the Reviewer" },
  { kind: "tests", title: "Tests", by: "By the Tester" },
  { kind: "qa", title: "QA", by: "By QA, with proofs" },
] as const;

/** A ticket has no Lead: its files and its log call Tripdeck so. */
export function authorName(author: string): string {
  return author.toLowerCase() === "lead" ? TRIPDECK : author;
}

export function fileLook({ verdict, passed }: HandoffFile): Look {
  if (passed === null) return { label: verdict ?? "No verdict", tone: "neutral", icon: CircleHelp };
  return passed
    ? { label: verdict ?? "Pass", tone: "good", icon: Check }
    : { label: verdict ?? "Fail", tone: "bad", icon: X };
}
