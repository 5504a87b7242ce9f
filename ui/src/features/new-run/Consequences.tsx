import { TriangleAlert } from "lucide-react";
import type { StartPreview } from "../../backend";
import { chosenAgents } from "./cast";
import type { Draft } from "./draft";

function warningsOf(draft: Draft, preview: StartPreview): string[] {
  const warnings = chosenAgents(draft, preview).flatMap(({ title, path, install, api_key_variable }) => {
    if (!path) return [`${title} is not installed. Choose another agent${install ? `, or run: ${install}` : "."}`];
    return api_key_variable ? [`${title} will bill the API key in ${api_key_variable}, not a subscription.`] : [];
  });
  if (draft.kind === "loop" && !draft.worktree) warnings.push("It edits your checkout, and commits on its branch.");
  if (!preview.commands.some(({ key }) => key.startsWith("checks."))) {
    warnings.push("No checks will run, so nothing tests the result. You can add some in Settings.");
  }
  if (!preview.sandbox) warnings.push(`${preview.reach.files} ${preview.reach.network}`);
  return warnings;
}

function commandTitle(key: string): string {
  return key
    .replace(/^checks\./, "Check ")
    .replace(/^agents\./, "Agent ")
    .replace("worktree.setup", "Set-up");
}

/** What starting would run and bill, shown before it does. */
export function Consequences({ draft, preview }: { draft: Draft; preview: StartPreview }) {
  const isFound = preview.commands.some(({ source }) => source !== null);
  return (
    <>
      {preview.commands.length > 0 && (
        <section className="commands" aria-label="Commands">
          <h3>
            From {isFound ? "the project's files" : "the settings"}, these commands will run
            {preview.sandbox && " in the sandbox"}
          </h3>
          <dl>
            {preview.commands.map(({ key, command }) => (
              <div key={key}>
                <dt className="muted">{commandTitle(key)}</dt>
                <dd className="verbatim">{command}</dd>
              </div>
            ))}
          </dl>
        </section>
      )}
      {preview.sandbox && (
        <section className="reach muted" aria-label="What agents can reach">
          <p>{preview.reach.files}</p>
          <p>{preview.reach.network}</p>
        </section>
      )}
      {warningsOf(draft, preview).map((warning) => (
        <p key={warning} className="warning">
          <TriangleAlert aria-hidden />
          {warning}
        </p>
      ))}
    </>
  );
}
