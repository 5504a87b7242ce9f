import { type RefObject, useEffect, useState } from "react";

type Container = RefObject<HTMLElement | null>;

/** Finds a quote across elements. White space is ignored, since a selection and the page break lines differently. */
export function findPassage(root: Element, quote: string): Range | null {
  const wanted = quote.replace(/\s/g, "");
  const spots: [Node, number][] = [];
  let text = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { 0: character, index } of (node.textContent ?? "").matchAll(/\S/g)) {
      text += character;
      spots.push([node, index]);
    }
  }
  const at = wanted ? text.indexOf(wanted) : -1;
  const [start, end] = [spots[at], spots[at + wanted.length - 1]];
  if (!start || !end) return null;
  const range = document.createRange();
  range.setStart(...start);
  range.setEnd(end[0], end[1] + 1);
  return range;
}

/** The passage that is selected in a document, and where it ends within the scrolled content. */
export function useSelection(container: Container, enabled: boolean): { quote: string; bottom: number } | null {
  const [found, setFound] = useState<{ quote: string; bottom: number } | null>(null);
  useEffect(() => {
    const read = (): void => {
      const box = container.current;
      const selection = getSelection();
      const quote = selection?.toString().trim();
      const range = quote ? selection?.getRangeAt(0) : undefined;
      const inside = box && quote && range && box.querySelector(".markdown")?.contains(range.startContainer);
      if (inside) {
        const bottom = range.getBoundingClientRect().bottom - box.getBoundingClientRect().top + box.scrollTop;
        setFound({ quote, bottom });
      } else {
        setFound(null);
      }
    };
    document.addEventListener("selectionchange", read);
    return () => document.removeEventListener("selectionchange", read);
  }, [container]);
  return enabled ? found : null;
}

/** Marks quotes in the document at `path`, and scrolls to the one that is `sought`. */
export function useMarks(
  container: Container,
  path: string | undefined,
  quotes: string[],
  sought: string | null,
): void {
  const all = [...quotes, sought ?? ""].join("\0");
  useEffect(() => {
    const text = container.current?.querySelector(".markdown");
    // An older web view has no highlights; each comment still shows its quote.
    if (!path || !text || !all || typeof Highlight === "undefined") return;
    const marks = CSS.highlights.get("passage") ?? new Highlight();
    CSS.highlights.set("passage", marks);
    const ranges = all.split("\0").flatMap((quote) => findPassage(text, quote) ?? []);
    for (const range of ranges) marks.add(range);
    return () => {
      for (const range of ranges) marks.delete(range);
    };
  }, [container, path, all]);

  useEffect(() => {
    const text = container.current?.querySelector(".markdown");
    if (text && sought) findPassage(text, sought)?.startContainer.parentElement?.scrollIntoView({ block: "center" });
  }, [container, sought]);
}
