/**
 * Runs `work` for a subject at once, and once more afterwards if it was asked for again meanwhile.
 * A burst of cues thus neither piles up reads nor loses the last change.
 */
export function coalesce<Subject>(work: (subject: Subject) => Promise<unknown>): (subject: Subject) => Promise<void> {
  const busy = new Set<string>();
  const again = new Set<string>();
  return async (subject) => {
    const key = JSON.stringify(subject);
    again.add(key);
    if (busy.has(key)) return;
    busy.add(key);
    try {
      while (again.delete(key)) await work(subject);
    } finally {
      busy.delete(key);
    }
  };
}
