import { Scale } from "lucide-react";
import { useMemo } from "react";
import { useMoves } from "../../app/navigation";
import type { ArtifactView, TripView } from "../../backend";
import { Badge } from "../../components/Badge";
import { Scroll } from "../../components/Scroll";
import { RoleIcon } from "../../runs/RoleName";
import { toRole } from "../../runs/roles";
import { capitalize } from "../../text/format";
import { ARTIFACT_KINDS } from "../../trip/roles";
import { RemarkList } from "./RemarkList";
import { type Lane, storyOf } from "./story";
import { TurningPoint } from "./TurningPoint";

type OnChanges = (artifact: ArtifactView) => void;

/** Why the plan changed: a lane for each artifact, a row for each stage, and rollbacks across all three. */
export function History({ trip, onChanges }: { trip: TripView; onChanges: OnChanges }) {
  const stages = useMemo(() => storyOf(trip), [trip]);
  const lastStageOf = (lane: number): number =>
    stages.findLastIndex(({ lanes }) => lanes[lane]?.versions.length || lanes[lane]?.remarks.length);
  return (
    <Scroll label="History of the plan">
      <div className="lineage">
        <div className="stage stage-head">
          {ARTIFACT_KINDS.map(({ kind, owner }) => (
            <h2 key={kind} className="row">
              <RoleIcon name={owner} />
              {capitalize(kind)}
            </h2>
          ))}
        </div>
        {stages.map(({ label, lanes, rollback }, index) => (
          <section key={index} className="stage">
            <h3>{label}</h3>
            {rollback ? (
              <TurningPoint rollback={rollback} />
            ) : (
              ARTIFACT_KINDS.map(({ kind, owner }, lane) => (
                <div key={kind} className="strand" data-role={owner} data-continues={index < lastStageOf(lane)}>
                  {lanes[lane]?.versions.map((it) => (
                    <Version key={it.generation.artifact.path} {...it} onChanges={onChanges} />
                  ))}
                  {lanes[lane]?.remarks.map((remarks, at) => (
                    <RemarkList key={at} remarks={remarks} />
                  ))}
                </div>
              ))
            )}
          </section>
        ))}
      </div>
    </Scroll>
  );
}

function Version({ generation, previous, onChanges }: Lane["versions"][number] & { onChanges: OnChanges }) {
  const { setOverlay } = useMoves();
  const { artifact, moderated } = generation;
  return (
    <div className="card version" data-role={toRole(artifact.author)}>
      <div className="row">
        <button type="button" onClick={() => setOverlay({ kind: "document", path: artifact.path })}>
          <strong>{artifact.name}</strong>
        </button>
        {previous && (
          <button type="button" className="text-button push" onClick={() => onChanges(artifact)}>
            What changed?
          </button>
        )}
      </div>
      {previous && artifact.origin && <p className="muted">{artifact.origin}</p>}
      {moderated && <Badge label={`${capitalize(artifact.author ?? "")} moderated`} tone="active" icon={Scale} />}
    </div>
  );
}
