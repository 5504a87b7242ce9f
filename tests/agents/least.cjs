// The least that passes, for any turn of any protocol. Shared by the command agent and the scripted model.

const APPROVE = "Approve with observations";
const REVISE = "Request revision";

/** A review that requests a revision of whatever `objects` holds for. */
function review(about, objects = () => false) {
  const sections = about.map(
    (name) =>
      `## ${name}\n**Decision**: ${objects(name) ? REVISE : APPROVE}\n` +
      `**Concern**: ${name} is vague.\n**Proposal**: Be exact.\n`,
  );
  return `${sections.join("\n")}\n## Coherence\nThey fit.\n`;
}

/** A loop's plan with these slices, each given as `id: [paths]`. */
function plan(slices, iteration) {
  const entries = Object.entries(slices).map(
    ([id, writes]) => `  - id: ${id}\n    writes: ${JSON.stringify(writes)}\n    iteration: ${iteration}\n`,
  );
  return `## Iteration ${iteration}\n\n\`\`\`yaml\nslices:\n${entries.join("")}\`\`\`\n`;
}

/** A ticket's report. */
const report = (label, above = "") => `- Hygiene: Pass\n${above}\n\n### Verdict\n${label}\n`;

const TICKET_PLAN =
  "## Steps to reproduce\nOpen it.\n## Observed\nSilence.\n## Expected\nA greeting.\n" +
  "## Requirements\n1. It greets.\n2. It does so once.\n";

function text(turn, output) {
  switch (output.kind) {
    case "review":
      return review(output.about);
    case "response":
      return "**Decision**: Accept and revise\nFair.\n";
    case "vote":
      return "**Vote**: support\nThe plan is wrong.\n";
    case "test-report":
      return "**Result**: Pass\nIt greets.\n";
    case "plan":
      return plan({ greeting: ["greeting.txt"] }, turn.iteration);
    case "verdict":
      return "VERDICT: SHIP\n## Criteria results\n- greets: PASS\n";
    case "ticket-plan":
      return TICKET_PLAN;
    case "ticket-report":
      return report({ reproduce: "Reproduced", test: "Pass", qa: "Pass" }[turn.task] ?? "Approve");
    default:
      return `The scripted ${output.kind} of the ${turn.role}.\n`;
  }
}

/** The outputs to write, as `[path, text]`. */
function least(turn) {
  const isRevision = (output) => turn.task === "respond" && ["direction", "model", "design"].includes(output.kind);
  return turn.outputs
    .filter((output) => output.required || isRevision(output))
    .flatMap((output) =>
      output.kind === "proofs"
        ? [1, 2].map((number) => [`${output.path}/req-${number}-greeting.txt`, "It greeted.\n"])
        : [[output.path, text(turn, output)]],
    );
}

module.exports = { least, plan, report, review };
