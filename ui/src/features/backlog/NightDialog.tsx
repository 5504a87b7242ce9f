import { useQuery } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import { call, type Night } from "../../backend";
import { backlogQuery, previewQuery, wideningsQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field, TextField } from "../../components/Form";
import { tell } from "../../components/notices";
import { useTyped } from "../../components/useTyped";
import { timeOfDay } from "../../text/format";
import { amount, wholeNumber } from "../../text/numbers";
import { Consent } from "../access/Consent";

/** The limits are those of the last time. A night that is not over keeps its time to stop too. */
function lastOf(night: Night | null) {
  const goesOn = night !== null && (night.ended_at === null || night.halt !== null);
  const stop = goesOn && night.stops_at && Date.parse(night.stops_at) > Date.now() ? night.stops_at : null;
  return {
    parallel: night?.parallel.toString() ?? "",
    waiting: night?.most_waiting?.toString() ?? "",
    budget: night?.budget_usd?.toString() ?? "",
    base: night?.keeps_base ? night.base : "",
    at: "",
    until: stop ? timeOfDay(stop) : "",
  };
}

export function NightDialog({ root }: { root: string }) {
  const { setOverlay } = useMoves();
  const night = useQuery(backlogQuery(root)).data?.night ?? null;
  const { branch, branches = [] } = useQuery(previewQuery(root)).data ?? {};
  const { data: widenings = [] } = useQuery(wideningsQuery(root));
  const { fields, change, forget } = useTyped(`night ${root}`, lastOf(night));
  const parallel = wholeNumber(fields.parallel);
  const waiting = wholeNumber(fields.waiting);
  const budget = amount(fields.budget);

  const options = {
    base: fields.base || null,
    parallel: parallel.value,
    most_waiting: waiting.value,
    budget_usd: budget.value,
    at: fields.at.trim() || null,
    until: fields.until.trim() || null,
    forget: true,
    keeps_spending: false,
  };
  const run = useAction(() => call("run_backlog", { folder: root, options }), {
    inlineError: true,
    onDone: (notes) => {
      forget();
      if (notes.length > 0) tell(notes.join("\n"), { stays: true });
    },
    move: () => setOverlay(null),
  });
  const field = (name: keyof typeof fields) => ({
    name,
    value: fields[name],
    onChange: (text: string) => change({ [name]: text }),
  });

  return (
    <ActionDialog
      title="Run the backlog"
      description="It continues when you close the window, and notifies you when it needs you or ends."
      action={run}
      ready={widenings.length === 0 && [parallel, waiting, budget].every(({ error }) => !error)}
      submit="Run the backlog"
    >
      <div className="thirds">
        <TextField label="Tasks at once" placeholder="3" error={parallel.error} {...field("parallel")} />
        <TextField
          label="Most that wait for review"
          placeholder="No limit"
          error={waiting.error}
          {...field("waiting")}
        />
        <TextField
          label="Budget in all, in US dollars"
          placeholder="No limit"
          error={budget.error}
          {...field("budget")}
        />
        <TextField label="Start at" placeholder="Now, or as in 22:30" {...field("at")} />
        <TextField label="Stop at" placeholder="The end, or as in 7am" {...field("until")} />
        <Field label="Base">
          <select
            name="base"
            value={fields.base || (branch ?? "")}
            onChange={(event) => change({ base: event.target.value })}
          >
            {!branch && <option value="">Choose a branch</option>}
            {branches.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      </div>
      <Consent root={root} />
    </ActionDialog>
  );
}
