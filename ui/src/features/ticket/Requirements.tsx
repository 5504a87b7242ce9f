import { Check, CircleDashed } from "lucide-react";
import type { RunId, TicketView } from "../../backend";
import { Badge } from "../../components/Badge";
import { Panel } from "../../components/Panel";
import { Markdown } from "../../markdown/Markdown";
import { count } from "../../text/format";
import { ProofFigure } from "./ProofFigure";

const isBefore = (path: string): boolean => /-before\.\w+$/.test(path);

export function Requirements({ id, ticket: { requirements, files } }: { id: RunId; ticket: TicketView }) {
  const proven = requirements.filter(({ proofs }) => proofs.length > 0).length;
  const pass = files.filter(({ kind }) => kind === "qa").length;
  return (
    <Panel
      title="Requirements and proofs"
      aside={requirements.length > 0 && `${proven} of ${requirements.length} proven`}
    >
      {requirements.length === 0 ? (
        <p className="card card-body muted">The Architect's plan numbers them, and QA attaches a proof to each.</p>
      ) : (
        <ol className="card divided requirements">
          {requirements.map(({ number, text, proofs }) => (
            <li key={number}>
              <span className="ordinal">{number}</span>
              <Markdown text={text} />
              {proofs.length > 0 ? (
                <Badge label={count(proofs.length, "proof")} tone="good" icon={Check} />
              ) : (
                <Badge label="No proof yet" tone="neutral" icon={CircleDashed} />
              )}
              {proofs.length > 0 && (
                <div className="proofs">
                  {proofs
                    .toSorted((a, b) => Number(isBefore(b)) - Number(isBefore(a)))
                    .map((path) => (
                      <ProofFigure key={path} id={id} path={path} pass={pass} />
                    ))}
                </div>
              )}
            </li>
          ))}
        </ol>
      )}
    </Panel>
  );
}
