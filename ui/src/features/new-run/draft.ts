import type { Kind, NewLane, TicketKind, Upload } from "../../backend";

import { amount } from "../../text/numbers";

/** The form as typed. What is `null` or absent follows the instruction or `tripdeck.toml`. */
export interface Draft {
  kind: Kind;
  /** A loop with no ceremony. */
  quick: boolean;
  instruction: string;
  files: Upload[];
  issue: string;
  name: string | null;
  base: string | null;
  agents: ReadonlyMap<string, string>;
  budget: string;
  askPlan: boolean | null;
  askRollback: boolean | null;
  askRelease: boolean | null;
  cap: string;
  worktree: boolean;
  archive: boolean;
  once: boolean;
  key: string;
  ticketKind: TicketKind;
  lanes: NewLane[] | null;
  workflow: string | null;
}

export type Faults = Partial<Record<"instruction" | "name" | "budget" | "cap" | "key" | "lanes", string>>;

export interface DraftProps {
  draft: Draft;
  faults: Faults;
  onChange(part: Partial<Draft>): void;
}

export const BLANK: Draft = {
  kind: "trip",
  quick: false,
  instruction: "",
  files: [],
  issue: "",
  name: null,
  base: null,
  agents: new Map(),
  budget: "",
  askPlan: null,
  askRollback: null,
  askRelease: null,
  cap: "",
  worktree: true,
  archive: false,
  once: false,
  key: "",
  ticketKind: "feature",
  lanes: null,
  workflow: null,
};

const FILLER = new Set(["a", "an", "the", "to", "of", "for", "in", "on", "and", "that", "with"]);

/** A trip's name, or a loop's mailbox. */
export function nameOf({ kind, quick, name, instruction }: Draft): string {
  // A quick fix with no name of the user's is given one that is free.
  if (name !== null || quick) return name?.trim() ?? "";
  const plain = instruction.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (plain.match(/[a-z0-9]+/g) ?? []).filter((word) => !FILLER.has(word));
  return (kind === "loop" ? ["loop", ...words.filter((word) => word !== "loop")] : words)
    .slice(0, 4)
    .join("-")
    .slice(0, 40)
    .replace(/-$/, "");
}

export function faultsOf(draft: Draft): Faults {
  const { kind, cap, key, lanes } = draft;
  const faults: Faults = {};
  if (!draft.instruction.trim()) faults.instruction = "Say what the team should do.";
  // A mailbox may lie in a folder; its last part names the run.
  const name = kind === "loop" ? nameOf(draft).replace(/.*\//, "") : nameOf(draft);
  const needsName = kind !== "ticket" && (!draft.quick || name !== "");
  if (needsName && !/^[a-z0-9][a-z0-9-]{0,62}[a-z0-9]$/.test(name)) {
    faults.name = "Use 2 to 64 of a-z, 0-9 and hyphens, with no hyphen at either end.";
  }
  const budget = amount(draft.budget);
  if (budget.error) faults.budget = budget.error;
  if (kind === "loop" && !draft.quick && !/^([1-9]\d{0,5})?$/.test(cap.trim()))
    faults.cap = "Give a whole number above zero.";
  if (kind === "ticket" && !/^([A-Za-z0-9][\w.-]*)?$/.test(key.trim())) faults.key = "Use letters, digits and hyphens.";
  if (kind === "ticket" && lanes && new Set(lanes.map(({ repo, role }) => `${repo}/${role}`)).size < lanes.length) {
    faults.lanes = "Two lanes have the same repository and role.";
  }
  return faults;
}
