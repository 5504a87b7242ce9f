import { Check } from "lucide-react";
import type { Dispute } from "../../backend";
import { Badge } from "../../components/Badge";
import { Spans } from "../../components/Spans";

/** The lines in dispute, as the base has them and as they are now. */
export function DisputeCard({ dispute: { text, changes, output, accepted } }: { dispute: Dispute }) {
  return (
    <article className="card dispute">
      <header className="row">
        <p>
          <Spans text={text} />
        </p>
        {accepted && <Badge label="You accepted this" tone="good" icon={Check} />}
      </header>
      {changes.map((change, index) => (
        <table key={index}>
          <thead>
            <tr>
              <th>
                <code>{change.path}</code> before
              </th>
              <th>Now, at line {change.line}</th>
            </tr>
          </thead>
          <tbody>
            <tr>
              <td data-side={change.old && "old"}>{change.old}</td>
              <td data-side={change.new && "new"}>{change.new}</td>
            </tr>
          </tbody>
        </table>
      ))}
      {output && (
        <details>
          <summary>What the check printed</summary>
          <pre>{output}</pre>
        </details>
      )}
    </article>
  );
}
