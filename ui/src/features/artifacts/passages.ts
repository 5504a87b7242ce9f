import { type RefObject, useEffect, useState } from "react";

type Container = RefObject<HTMLElement | null>;

/**
 * Finds words across elements, in either case. White space is ignored, since a selection and the page break lines
 * differently.
 */
export function findAll(root: Element, words: string): Range[] {
  const wanted = words.replace(/\s/g, "");
  if (!wanted) return [];

  const spots: [Node, number][] = [];
  let text = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { 0: character, index } of (node.textContent ?? "").matchAll(/\S/g)) {
      text += character;
      spots.push([node, index]);
    }
  }

  const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  return [...text.matchAll(pattern)].flatMap(({ index }) => {
    const [start, end] = [spots[index], spots[index + wanted.length - 1]];
    if (!start || !end) return [];
    const range = document.createRange();
    range.setStart(...start);
    range.setEnd(end[0], end[1] + 1);
    return [range];
  });
}

/** Paints ranges as `::highlight(name)`, until the function that it returns is called. */
export function highlight(name: string, ranges: Range[]): (() => void) | undefined {
  // An older web view has no highlights. It still scrolls to a match, and each comment still shows its quote.
  if (typeof Highlight === "undefined") return;
  const marks = CSS.highlights.get(name) ?? new Highlight();
  CSS.highlights.set(name, marks);
  for (const range of ranges) marks.add(range);
  return () => {
    for (const range of ranges) marks.delete(range);
  };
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

/** Marks quotes in the document that has `text`, and scrolls to the target's passage, or else to its start. */
export function useMarks(
  container: Container,
  text: string | undefined,
  quotes: string[],
  target: { quote: string | null } | null,
): void {
  const all = [...quotes, target?.quote ?? ""].join("\0");
  useEffect(() => {
    const root = text ? container.current?.querySelector(".markdown") : null;
    if (root)
      return highlight(
        "passage",
        all.split("\0").flatMap((quote) => findAll(root, quote).slice(0, 1)),
      );
  }, [container, text, all]);

  useEffect(() => {
    const root = container.current?.querySelector(".markdown");
    if (!root || !target) return;
    const passage = findAll(root, target.quote ?? "")[0]?.startContainer.parentElement;
    if (passage) passage.scrollIntoView({ block: "center" });
    else root.closest("article")?.scrollIntoView({ block: "start" });
  }, [container, target]);
}
