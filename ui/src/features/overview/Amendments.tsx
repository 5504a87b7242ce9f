import type { TripView } from "../../backend";
import { Failure } from "../../components/states";
import { Markdown } from "../../markdown/Markdown";
import { withLocalStamps } from "../../text/format";

const DAMAGED = {
  message: "plan.md is missing or damaged: it names no phase.",
  hint: "Restore it with git. The trip's other documents are shown as they are.",
};

export function Amendments({ trip: { amendments, events }, phase }: { trip: TripView; phase: string | null }) {
  // The oldest trips have neither a plan nor a log, and nothing is wrong with them.
  const damaged = phase === null && events.length > 0;
  return (
    <>
      {damaged && <Failure error={DAMAGED} />}
      <div className="card card-body" hidden={damaged && !amendments.trim()}>
        {amendments.trim() ? (
          <Markdown text={withLocalStamps(amendments)} />
        ) : (
          <p className="muted">None. Decisions that change the plan's course are recorded here.</p>
        )}
      </div>
    </>
  );
}
