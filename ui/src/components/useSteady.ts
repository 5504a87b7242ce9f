import { useCallback, useEffect, useState } from "react";

interface Steady<Value> {
  /** The value as it was when the pointer arrived. `null` while the pointer is elsewhere. */
  held: Value | null;
  release(): void;
  /** For the element in which nothing may move under the pointer. */
  area: { onPointerMove(): void; onPointerLeave(): void; "data-steady": boolean };
}

/** Keeps what decides an element's layout as it is, for as long as the user points at that element. */
export function useSteady<Value>(value: Value): Steady<Value> {
  const [held, setHeld] = useState<{ value: Value } | null>(null);
  const release = useCallback(() => setHeld(null), []);

  // A hand on the keys, or in another window, has left the pointer behind.
  useEffect(() => {
    window.addEventListener("keydown", release);
    window.addEventListener("blur", release);
    return () => {
      window.removeEventListener("keydown", release);
      window.removeEventListener("blur", release);
    };
  }, [release]);

  const area = {
    onPointerMove: () => held ?? setHeld({ value }),
    onPointerLeave: release,
    "data-steady": held !== null,
  };
  return { held: held ? held.value : null, release, area };
}

/** The items as they are now, in the places that they had. New ones come last. */
export function inHeldOrder<Item extends { key: string }>(held: Item[] | null, items: Item[]): Item[] {
  if (held === null || held === items) return items;
  const places = new Map(held.map(({ key }, index) => [key, index]));
  const placeOf = ({ key }: Item): number => places.get(key) ?? held.length;
  return items.toSorted((one, other) => placeOf(one) - placeOf(other));
}
