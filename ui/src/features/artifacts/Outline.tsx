import { type RefObject, useEffect, useState } from "react";
import { Scroll } from "../../components/Scroll";

interface Entry {
  heading: HTMLElement;
  /** A document's own title has 0. */
  depth: number;
}

function entriesOf(documents: HTMLElement): Entry[] {
  return [...documents.querySelectorAll(".artifact")].flatMap((article) => {
    const [title, ...headings] = article.querySelectorAll<HTMLElement>("header h2, .markdown :is(h3, h4, h5, h6)");
    // A heading lies below each earlier one of a higher level, whichever levels the author has skipped.
    let open: string[] = [];
    const below = headings.map((heading) => {
      open = [...open.filter((level) => level < heading.tagName), heading.tagName];
      return { heading, depth: open.length };
    });
    return title ? [{ heading: title, depth: 0 }, ...below] : [];
  });
}

/** The headings of the documents as they are drawn. It reads them again whenever `texts` changes. */
export function Outline({ documents, texts }: { documents: RefObject<HTMLElement | null>; texts: string }) {
  const [entries, setEntries] = useState<Entry[]>([]);
  useEffect(() => {
    setEntries(documents.current && texts ? entriesOf(documents.current) : []);
  }, [documents, texts]);

  // A document's title is held in view, so it is the document that must be scrolled to.
  const show = ({ heading, depth }: Entry): void =>
    (depth === 0 ? heading.closest("article") : heading)?.scrollIntoView({ block: "start" });

  return (
    <Scroll label="Outline" className="outline">
      {entries.map((entry, index) => (
        <button
          key={index}
          type="button"
          className="list-item"
          data-depth={entry.depth}
          style={{ paddingLeft: 8 + entry.depth * 10 }}
          title={entry.heading.textContent ?? ""}
          onClick={() => show(entry)}
        >
          <span className="truncate">{entry.heading.textContent}</span>
        </button>
      ))}
    </Scroll>
  );
}
