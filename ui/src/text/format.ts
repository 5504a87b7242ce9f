export const MODIFIER: string = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function list(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

export function shortId(commit: string): string {
  return commit.slice(0, 7);
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`;
}

/** A sum in a table. It is a lower bound if some turns reported no cost. */
export function costCell(amount: number, isPartial: boolean): string {
  return `${dollars(amount)}${isPartial ? "+" : ""}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 1) return "<1s";
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d`;
}

/** How long ago, in its largest unit. */
export function age(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

/** Names the first few, and counts the rest. */
export function briefList(items: string[], named = 3): string {
  return items.length > named ? `${items.slice(0, named).join(", ")} and ${items.length - named} more` : list(items);
}

const TIME_OF_DAY = { hour: "2-digit", minute: "2-digit" } as const;
const MINUTE = { day: "numeric", month: "short", ...TIME_OF_DAY } as const;

/** Shows times in local time. Other tools write what they like in a log, so what is no time stays as written. */
function timeFormat(options: Intl.DateTimeFormatOptions): (timestamp: string) => string {
  // Made at its first use, since that loads a locale's data.
  let format: Intl.DateTimeFormat | undefined;
  return (timestamp) => {
    const time = Date.parse(timestamp);
    format ??= new Intl.DateTimeFormat("en-GB", options);
    return Number.isNaN(time) ? timestamp : format.format(time);
  };
}

export const day = timeFormat({ day: "numeric", month: "short" });
export const timeOfDay = timeFormat(TIME_OF_DAY);
export const minute = timeFormat(MINUTE);
export const moment = timeFormat({ ...MINUTE, second: "2-digit" });

/** The stamp after an entry's bold title in `plan.md`. One without a zone names no moment. */
const ENTRY_STAMP = /^(- \*\*[^*\n]+\*\* \()(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))(?=\))/gm;

/** Shows when a plan's entries were made in local time. A time within an entry's text stays as written. */
export function withLocalStamps(entries: string): string {
  return entries.replace(ENTRY_STAMP, (_, title: string, stamp: string) => title + moment(stamp));
}

export function diskSize(kilobytes: number): string {
  if (kilobytes < 1000) return `${kilobytes} kB`;
  return kilobytes < 1e6 ? `${(kilobytes / 1e3).toFixed(1)} MB` : `${(kilobytes / 1e6).toFixed(1)} GB`;
}
