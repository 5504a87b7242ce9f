import { Check, CircleHelp, X } from "lucide-react";
import type { HandoffFile } from "../backend";
import type { Look } from "../components/Badge";

/** The reports that judge the code, in the order of the stages. */
export const REPORTS = [
  { kind: "checks", title: "Checks", by: "Run by Tripdeck" },
  { kind: "review", title: "Review", by: "By the Reviewer" },
  { kind: "tests", title: "Tests", by: "By the Tester" },
  { kind: "qa", title: "QA", by: "By QA, with proofs" },
] as const;

export function fileLook({ verdict, passed }: HandoffFile): Look {
  if (passed === null) return { label: verdict ?? "No verdict", tone: "neutral", icon: CircleHelp };
  return passed
    ? { label: verdict ?? "Pass", tone: "good", icon: Check }
    : { label: verdict ?? "Fail", tone: "bad", icon: X };
}
