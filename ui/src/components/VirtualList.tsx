import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Scroll } from "./Scroll";
import { useRowLimit } from "./useRowLimit";

interface Props<Item> {
  label: string;
  items: Item[];
  /** For items that change places, so that a row moves with its item and is not drawn again. */
  keyOf?(item: Item): string;
  /** A row's usual height in pixels; rows are measured once drawn. */
  rowHeight: number;
  className?: string;
  /** Keeps this row in view. */
  reveal?: number;
  /** Stays at the end as rows arrive, until the reader scrolls up. */
  follow?: boolean;
  children(item: Item): ReactNode;
}

/** Draws only the rows in view, so a list's length costs nothing. */
export function VirtualList<Item>(props: Props<Item>) {
  const { label, items, keyOf, rowHeight, className, reveal = -1, follow, children } = props;
  const viewport = useRef<HTMLElement>(null);
  const atEnd = useRef(true);
  const lastTop = useRef(0);
  // With each new function, all rows are laid out again.
  const getItemKey = useMemo(() => {
    const keys = keyOf && items.map(keyOf);
    return keys && ((index: number) => keys[index] ?? index);
  }, [items, keyOf]);
  const rows = useVirtualizer({
    count: items.length,
    getItemKey,
    getScrollElement: () => viewport.current,
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  const height = rows.getTotalSize();
  const limit = useRowLimit(5, 3);

  useEffect(() => {
    // After a jump, what follows the row matters as much as what comes before it.
    const isNear = rows.getVirtualItems().some(({ index }) => index === reveal);
    if (reveal >= 0) rows.scrollToIndex(reveal, { align: isNear ? "auto" : "center" });
  }, [reveal, rows]);
  useEffect(() => {
    if (follow && atEnd.current) viewport.current?.scrollTo({ top: height });
  }, [follow, height]);

  const noteScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    if (scrollHeight - scrollTop - clientHeight < rowHeight) atEnd.current = true;
    else if (scrollTop < lastTop.current) atEnd.current = false;
    lastTop.current = scrollTop;
  };

  return (
    <Scroll label={label} className={className} ref={viewport} onScroll={(event) => noteScroll(event.currentTarget)}>
      <div className="virtual" style={{ height }}>
        {rows
          .getVirtualItems()
          .slice(0, limit)
          .map(({ key, index, start }) => {
            const item = items[index];
            return (
              <div key={key} data-index={index} ref={rows.measureElement} style={{ top: start }}>
                {item !== undefined && children(item)}
              </div>
            );
          })}
      </div>
    </Scroll>
  );
}
