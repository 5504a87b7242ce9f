/**
 * Runs `work` for a key at once, and once more afterwards if it was asked for again meanwhile.
 * A burst of cues thus neither piles up reads nor loses the last change.
 */
export function coalesce(work: (key: string) => Promise<unknown>): (key: string) => Promise<void> {
  const busy = new Set<string>();
  const again = new Set<string>();
  return async (key) => {
    again.add(key);
    if (busy.has(key)) return;
    busy.add(key);
    try {
      while (again.delete(key)) await work(key);
    } finally {
      busy.delete(key);
    }
  };
}
