import type { ReactNode } from "react";
import { Boundary } from "./Boundary";

/** A titled part of a page, which fails alone. */
export function Panel({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <div className="muted">{aside}</div>}
      </header>
      <Boundary name={title}>{children}</Boundary>
    </section>
  );
}
