import { useQueries, useQuery } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import { detailQuery, runsQuery } from "../../backend/queries";
import { Failure, Loading } from "../../components/states";
import { moment } from "../../text/format";
import { placeOf } from "../findings/looks";
import { PluginFindingCard } from "../findings/PluginFindingCard";

const RUNS = 5;
const FINDINGS = 5;

/** A plugin's last findings in the repository's latest runs. */
export function RecentFindings({ root, name }: { root: string; name: string }) {
  const { showRun } = useMoves();
  const listing = useQuery(runsQuery(root));
  const latest = listing.data?.filter(({ own }) => own).slice(0, RUNS) ?? [];
  const details = useQueries({ queries: latest.map((run) => detailQuery({ root, name: run.name })) });
  const found = details
    .flatMap(({ data }) => data?.findings.map((it) => ({ ...it, run: data.summary })) ?? [])
    .filter(({ finding }) => finding.plugin === name)
    .sort((a, b) => Date.parse(b.found_at) - Date.parse(a.found_at));
  if (found.length === 0) {
    const reads = [listing, ...details];
    const failed = reads.find(({ error }) => error);
    if (failed) return <Failure error={failed.error} retry={failed.refetch} />;
    if (reads.some(({ isPending }) => isPending)) return <Loading what="the latest runs" />;
    return <p className="card card-body muted">None in the last {RUNS} runs here.</p>;
  }
  return (
    <div className="threads recent-findings">
      {found.slice(0, FINDINGS).map(({ finding, open, quote, found_at, waiver, run }, index) => (
        <PluginFindingCard key={index} finding={finding} resolved={!open} quote={quote} waiver={waiver}>
          <button
            type="button"
            className="text-button truncate"
            title={moment(found_at)}
            onClick={() => showRun({ root, name: run.name }, run.kind === "trip" ? "reviews" : "findings")}
          >
            {[run.name, placeOf(finding)].filter(Boolean).join(" · ")}
          </button>
        </PluginFindingCard>
      ))}
    </div>
  );
}
