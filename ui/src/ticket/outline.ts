import type { LaneSummary, TicketView } from "../backend";
import type { Outline } from "../runs/outline";
import { fileLook, REPORTS } from "./files";

export function ticketOutline({ steps, events, files }: TicketView, lanes: LaneSummary[]): Outline {
  return {
    steps,
    events,
    cast: [...new Set(["architect", ...lanes.map(({ role }) => role), "reviewer", "tester", "qa", "releaser"])],
    builder: "the dev role",
    documents: files,
    judges: REPORTS.map(({ kind, title, by }) => {
      const file = files.findLast((it) => it.kind === kind);
      return { title, by, verdict: file && { path: file.path, look: fileLook(file), current: file.current } };
    }),
  };
}
