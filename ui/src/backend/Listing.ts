import { replaceEqualDeep } from "@tanstack/react-query";
import type { RunSummary } from ".";

/** What was read of one run. Without a summary, it is gone. */
interface Entry {
  began: number;
  summary: RunSummary | null;
}

/**
 * Puts the answers about one repository's runs in order. The whole list and single runs are read side by side, and
 * may answer in any order. For each run, the read that began last wins.
 */
export class Listing {
  private reads = 0;
  private listBegan = 0;
  /** The runs that were read since the last whole list was asked for. */
  private readonly newer = new Map<string, Entry>();

  async readAll(read: () => Promise<RunSummary[]>): Promise<RunSummary[]> {
    const began = ++this.reads;
    let runs = await read();
    this.listBegan = Math.max(this.listBegan, began);
    for (const [name, entry] of this.newer) {
      if (entry.began < began) this.newer.delete(name);
      else runs = withRun(runs, name, entry.summary);
    }
    return runs;
  }

  /** Calls `apply` with the answer, unless a newer one has come first. */
  async readOne(
    name: string,
    read: () => Promise<RunSummary | null>,
    apply: (summary: RunSummary | null) => void,
  ): Promise<void> {
    const began = ++this.reads;
    const summary = await read();
    if (began < Math.max(this.listBegan, this.newer.get(name)?.began ?? 0)) return;
    this.newer.set(name, { began, summary });
    apply(summary);
  }
}

function changedAt({ updated_at }: RunSummary): number {
  return Date.parse(updated_at ?? "") || 0;
}

/** The list with one run put in its place or taken out. The most recently changed come first, then by name. */
export function withRun(runs: RunSummary[], name: string, summary: RunSummary | null): RunSummary[] {
  const others = runs.filter((run) => run.name !== name);
  if (!summary) return others;
  const time = changedAt(summary);
  const next = others.findIndex((run) => changedAt(run) < time || (changedAt(run) === time && run.name > name));
  others.splice(next < 0 ? others.length : next, 0, summary);
  return others;
}

/** Keeps the object of each run that has not changed, wherever it has moved, so that its row is not drawn again. */
export function keepUnchanged(before: RunSummary[] | undefined, after: RunSummary[]): RunSummary[] {
  if (!before) return after;
  const known = new Map(before.map((run) => [run.name, run]));
  const runs = after.map((run) => replaceEqualDeep(known.get(run.name), run));
  const isSame = runs.length === before.length && runs.every((run, index) => run === before[index]);
  return isSame ? before : runs;
}
