import { Hourglass } from "lucide-react";
import type { Request } from "../../backend";
import { Mark } from "../../components/Badge";
import { count } from "../../text/format";

function describe(request: Request): string {
  switch (request.kind) {
    case "approve":
      return "your approval";
    case "answers":
      return "your answers";
    case "vote":
      return "your vote";
    case "rollback":
      return `your rollback proposal “${request.reason}”`;
    case "comments":
      return count(request.comments.length, "comment");
    case "changes":
      return "your request for changes";
    case "resolve":
      return `the conflicts with ${request.branch}`;
    default:
      return `your ${request.kind === "note" ? "note" : "request"} “${request.text}”`;
  }
}

/** What the user has sent, and the run has not yet taken up. */
export function Pending({ requests }: { requests: Request[] }) {
  if (requests.length === 0) return null;
  const all = requests.map(describe).join("; ");
  return (
    <section className="banner pending" data-tone="neutral" aria-label="Your requests that wait">
      <Mark label="Waiting" tone="neutral" icon={Hourglass} />
      <p className="truncate" title={all}>
        <strong>Sent, and taken up when the running turns end:</strong> {all}
      </p>
    </section>
  );
}
