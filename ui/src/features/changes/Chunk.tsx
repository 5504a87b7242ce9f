import { type ReactNode, useEffect, useRef, useState } from "react";

interface Props {
  /** Its height before it has been drawn. */
  estimate: number;
  /** Has it drawn wherever it is, as for the line that the keys are at. */
  isNeeded: boolean;
  children(): ReactNode;
}

/** Some rows of a long diff, drawn only while they are near the screen. Otherwise it keeps their room. */
export function Chunk({ estimate, isNeeded, children }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  const [height, setHeight] = useState<number | null>(null);

  useEffect(() => {
    const box = element.current;
    if (!box) return;
    const note = (entries: IntersectionObserverEntry[]): void => {
      const last = entries.at(-1);
      if (last && !last.isIntersecting && box.childElementCount > 0) setHeight(last.boundingClientRect.height);
      setNear(last?.isIntersecting ?? false);
    };
    const observer = new IntersectionObserver(note, { root: box.closest(".scroll"), rootMargin: "300px" });
    observer.observe(box);
    return () => observer.disconnect();
  }, []);

  const isDrawn = isNear || isNeeded;
  return (
    <div ref={element} style={isDrawn ? undefined : { height: height ?? estimate }}>
      {isDrawn && children()}
    </div>
  );
}
