import { useEffect, useState } from "react";

const FRAMES = 7;

/** How many rows a new list may draw. Its first rows cost the most to lay out, so it gets some more at each frame. */
export function useRowLimit(first: number, step: number): number {
  const [frame, setFrame] = useState(0);

  useEffect(() => {
    if (frame === FRAMES) return;
    const request = requestAnimationFrame(() => setFrame(frame + 1));
    return () => cancelAnimationFrame(request);
  }, [frame]);

  return frame === FRAMES ? Number.POSITIVE_INFINITY : first + frame * step;
}
