import { Plus, X } from "lucide-react";
import type { NewLane, StartPreview } from "../../backend";
import { Button, IconButton } from "../../components/Button";
import { roleTitle } from "../../runs/roles";
import { lanesOf } from "./cast";
import type { DraftProps } from "./draft";

/** Which role works in which repository. */
export function LaneFields({ draft, preview, faults, onChange }: DraftProps & { preview: StartPreview }) {
  const lanes = lanesOf(draft, preview);
  const unused = preview.dev_roles
    .flatMap((role) => preview.repos.map((repo) => ({ repo, role })))
    .find(({ repo, role }) => !lanes.some((lane) => lane.repo === repo && lane.role === role));
  return (
    <fieldset className="field lane-fields" data-invalid={faults.lanes !== undefined}>
      <legend>
        Lanes <span className="muted">· providers before their consumers</span>
      </legend>
      {lanes.map((lane, index) => {
        const change = (part: Partial<NewLane>): void => onChange({ lanes: lanes.with(index, { ...lane, ...part }) });
        return (
          <div key={index} className="thirds">
            <select
              aria-label={`Repository of lane ${index + 1}`}
              value={lane.repo}
              onChange={(event) => change({ repo: event.target.value })}
            >
              {preview.repos.map((repo) => (
                <option key={repo}>{repo}</option>
              ))}
            </select>
            <select
              aria-label={`Role of lane ${index + 1}`}
              value={lane.role ?? ""}
              onChange={(event) => change({ role: event.target.value })}
            >
              {preview.dev_roles.map((role) => (
                <option key={role} value={role}>
                  {roleTitle(role)}
                </option>
              ))}
            </select>
            <div className="row">
              {lanes.length > 1 && (
                <IconButton
                  icon={X}
                  label={`Remove lane ${index + 1}`}
                  onClick={() => onChange({ lanes: lanes.toSpliced(index, 1) })}
                />
              )}
              {unused && index === lanes.length - 1 && (
                <Button variant="quiet" icon={Plus} onClick={() => onChange({ lanes: [...lanes, unused] })}>
                  Add a lane
                </Button>
              )}
            </div>
          </div>
        );
      })}
      {faults.lanes && <p role="alert">{faults.lanes}</p>}
    </fieldset>
  );
}
