import { useQuery } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import { addressOf, call, type Kind, type RunId } from "../../backend";
import { detailQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field, TextField } from "../../components/Form";
import { useTyped } from "../../components/useTyped";
import { AgentField } from "../../runs/AgentField";
import { outlineOf } from "../../runs/outline";
import { roleTitle } from "../../runs/roles";
import { count, dollars } from "../../text/format";
import { amount, type TypedNumber, wholeNumber } from "../../text/numbers";
import { runKey } from "../sidebar/queue";
import { Operation, useOperation } from "./Operation";

/** A workflow has a cap for each step, in its file. */
const CAPS: Record<Kind, string | null> = {
  loop: "Iterations in all",
  trip: "Coding iterations per plan",
  ticket: "Cycles per stage",
  workflow: null,
};

const LIMITS: Record<string, string> = {
  turns: "Turns in all",
  tokens: "Tokens in all",
  hours: "Hours in all",
  rollbacks: "Rollbacks in all",
};

/** A limit that is reached already would stop the run again at once. */
function above(number: TypedNumber, least: number, error: string): TypedNumber {
  return number.value !== null && number.value <= least ? { value: null, error } : number;
}

/** `limit` is the key of the one that the run has reached, or `cap`. */
export function AdjustDialog({ id, limit = "" }: { id: RunId; limit?: string }) {
  const { setOverlay } = useMoves();
  const { data: run } = useQuery(detailQuery(id));
  const operation = useOperation(id);
  const { fields, change, forget } = useTyped(`adjust ${runKey(id)}`, {
    budget: "",
    cap: "",
    other: "",
    agent: "",
    role: "",
  });
  const otherLabel = LIMITS[limit];
  const capLabel = run ? CAPS[run.summary.kind] : "Cap";
  const spent = run?.summary.cost_usd ?? 0;
  const budget = above(amount(fields.budget), spent, `It has cost ${dollars(spent)}. Give a higher amount.`);
  const used = run?.summary.loop?.iteration ?? 0;
  const cap = above(wholeNumber(fields.cap), used, `It has used ${count(used, "iteration")}. Give a higher number.`);
  const other = (limit === "hours" ? amount : wholeNumber)(otherLabel ? fields.other : "");

  const adjustment = {
    budget_usd: budget.value,
    cap: cap.value,
    limits: other.value === null ? [] : [`${limit}=${other.value}`],
    agent: fields.agent || null,
    role: (fields.agent && fields.role) || null,
  };
  const adjust = useAction(() => call("adjust", { ...addressOf(id), adjustment, reload: false }), {
    run: id,
    inlineError: true,
    onDone: forget,
    move: () => setOverlay(null),
  });
  const numbers = [budget, cap, other];
  return (
    <ActionDialog
      title={`Change the limits or the agent of ${id.name}`}
      description="This applies to this run only. What you leave empty stays as it is."
      action={adjust}
      progress={operation && <Operation id={id} text={operation} />}
      ready={numbers.every(({ error }) => !error) && (fields.agent !== "" || numbers.some(({ value }) => value))}
      submit="Change and continue"
    >
      <div className="thirds">
        {otherLabel && (
          <TextField
            label={otherLabel}
            name="limit"
            value={fields.other}
            error={other.error}
            onChange={(text) => change({ other: text })}
          />
        )}
        <TextField
          label="Budget in all, in US dollars"
          name="budget"
          placeholder={spent ? `${dollars(spent)} is spent` : undefined}
          value={fields.budget}
          error={budget.error}
          onChange={(text) => change({ budget: text })}
        />
        {capLabel && (
          <TextField
            label={capLabel}
            name="cap"
            data-autofocus={limit === "cap" || limit === "ticket_cycles" || undefined}
            placeholder={used > 0 ? `${used} used` : undefined}
            value={fields.cap}
            error={cap.error}
            onChange={(text) => change({ cap: text })}
          />
        )}
      </div>
      <div className="thirds">
        <AgentField root={id.root} value={fields.agent} otherwise="As it is" onChange={(agent) => change({ agent })} />
        <Field label="For">
          <select
            name="role"
            disabled={!fields.agent}
            value={fields.role}
            onChange={(event) => change({ role: event.target.value })}
          >
            <option value="">Every role</option>
            {(run ? outlineOf(run).cast : []).map((role) => (
              <option key={role} value={role}>
                {roleTitle(role)}
              </option>
            ))}
          </select>
        </Field>
      </div>
    </ActionDialog>
  );
}
