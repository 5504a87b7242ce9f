import "../ticket/ticket.css";
import "./hands-on.css";
import type { RunId, Screenshot } from "../../backend";
import { ProofFigure } from "../ticket/ProofFigure";

/** The pictures of the turns that `of` picks. */
export function Screenshots({ id, all, of }: { id: RunId; all: Screenshot[]; of(turn: string): boolean }) {
  const own = all.filter(({ turn }) => of(turn));
  if (own.length === 0) return null;
  return (
    <section className="proofs screenshots" aria-label="Screenshots">
      {own.map(({ path }) => (
        <ProofFigure key={path} id={id} path={path} pass={0} />
      ))}
    </section>
  );
}
