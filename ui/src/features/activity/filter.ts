import { toRole } from "../../runs/roles";

/** An empty field lets everything through. */
export interface Filter {
  text: string;
  role: string;
}

/** Whether a row is by the role and holds every word of the text, in any of its cells. */
export function matches(filter: Filter, author: string, cells: string[]): boolean {
  if (filter.role && toRole(author) !== filter.role) return false;
  const haystack = [author, ...cells].join("\n").toLowerCase();
  const words = filter.text.toLowerCase().split(/\s+/);
  return words.every((word) => haystack.includes(word));
}
