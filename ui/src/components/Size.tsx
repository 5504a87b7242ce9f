export function Size({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="size">
      {additions > 0 && <span data-tone="good">+{additions}</span>}
      {deletions > 0 && <span data-tone="bad">−{deletions}</span>}
    </span>
  );
}
