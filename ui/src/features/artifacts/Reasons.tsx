import type { ArtifactView, TripView } from "../../backend";
import { RemarkList } from "./RemarkList";
import { reasonsBetween } from "./story";
import { TurningPoint } from "./TurningPoint";

/** Why two versions differ, to be read above how they do. */
export function Reasons({ trip, from, to }: { trip: TripView; from: ArtifactView; to: ArtifactView }) {
  const reasons = reasonsBetween(trip, from, to);
  if (reasons.length === 0) return null;
  return (
    <section className="card reasons">
      <header>
        <h2>Why it changed</h2>
      </header>
      <div className="card-body">
        {reasons.map((reason, index) =>
          "votes" in reason ? (
            <TurningPoint key={index} rollback={reason} />
          ) : (
            <RemarkList key={index} remarks={reason} />
          ),
        )}
      </div>
    </section>
  );
}
