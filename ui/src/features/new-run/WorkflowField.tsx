import type { StartPreview } from "../../backend";
import { Field } from "../../components/Form";
import { Failure } from "../../components/states";
import { workflowOf } from "./cast";
import type { DraftProps } from "./draft";

/** Which workflow the run follows, with its steps. */
export function WorkflowField({ draft, preview, onChange }: DraftProps & { preview: StartPreview }) {
  const chosen = workflowOf(draft, preview);
  return (
    <div className="thirds">
      <Field label="Workflow">
        <select name="workflow" value={chosen?.name} onChange={(event) => onChange({ workflow: event.target.value })}>
          {preview.workflows.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <div className="workflow-about">
        {chosen?.problem && <Failure error={chosen.problem} />}
        <p>{chosen?.description}</p>
        <p className="muted">{chosen?.nodes.map(({ name }) => name).join(" → ")}</p>
      </div>
    </div>
  );
}
