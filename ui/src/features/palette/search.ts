import type { LucideIcon } from "lucide-react";

export interface PaletteEntry {
  /** Needed where titles may repeat. */
  id?: string;
  title: string;
  detail?: string;
  icon: LucideIcon;
  shortcut?: string;
  /** Why it cannot be chosen now. Such an entry is listed only when it is searched for. */
  refusal?: string;
  act(): void;
}

export interface PaletteGroup {
  heading: string;
  entries: PaletteEntry[];
}

/** A thousand runs would make every keystroke slow; typing more finds the rest. */
const MOST_PER_GROUP = 20;

export function search(groups: PaletteGroup[], text: string): PaletteGroup[] {
  const words = text.toLowerCase().split(/\s+/);
  const fits = ({ title, detail = "", refusal }: PaletteEntry): boolean => {
    if (refusal && text.trim() === "") return false;
    return words.every((word) => `${title} ${detail}`.toLowerCase().includes(word));
  };
  return groups
    .map(({ heading, entries }) => ({ heading, entries: entries.filter(fits).slice(0, MOST_PER_GROUP) }))
    .filter(({ entries }) => entries.length > 0);
}
