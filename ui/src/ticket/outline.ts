import type { LaneSummary, TicketView } from "../backend";
import type { Outline } from "../runs/outline";
import { authorName, fileLook, REPORTS } from "./files";

export function ticketOutline({ steps, events, files }: TicketView, lanes: LaneSummary[]): Outline {
  return {
    steps,
    events: events.map((event) => ({ ...event, agent: authorName(event.agent) })),
    cast: [...new Set(["architect", ...lanes.map(({ role }) => role), "reviewer", "tester", "qa", "releaser"])],
    builder: "the dev role",
    documents: files.map((file) => ({ ...file, author: authorName(file.author) })),
    judges: REPORTS.map(({ kind, title, by }) => {
      const file = files.findLast((it) => it.kind === kind);
      return { title, by, verdict: file && { path: file.path, look: fileLook(file), current: file.current } };
    }),
  };
}
