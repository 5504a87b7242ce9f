import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { addressOf, call, type RunId, type TurnCommit } from "../../backend";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field } from "../../components/Form";
import { tell } from "../../components/notices";
import { Failure, Loading } from "../../components/states";
import { useTyped } from "../../components/useTyped";
import { shortId } from "../../text/format";
import { Operation, useOperation } from "../run/Operation";
import { runKey } from "../sidebar/queue";

/** The step before the last change. Each lane's steps begin with its start, which is all that an untouched lane has. */
function usualStep(steps: TurnCommit[]): TurnCommit | undefined {
  return steps[steps.findLastIndex(({ turn }) => turn !== "start") - 1] ?? steps[0];
}

export function RewindDialog({ id }: { id: RunId }) {
  const operation = useOperation(id);
  const { setOverlay } = useMoves();
  const {
    data: steps,
    error,
    refetch,
  } = useQuery({ queryKey: ["steps", id], queryFn: () => call("code_steps", addressOf(id)), gcTime: 0 });
  const [chosen, setChosen] = useState<string | null>(null);
  const {
    fields: { note },
    change,
    forget,
  } = useTyped(`rewind ${runKey(id)}`, { note: "" });
  const commit = chosen ?? usualStep(steps ?? [])?.commit ?? "";
  const rewind = useAction(() => call("rewind", { ...addressOf(id), step: commit.slice(0, 10), note }), {
    run: id,
    inlineError: true,
    onDone: (saved) => {
      forget();
      tell(`The later work is saved as ${saved}.`);
    },
    move: () => setOverlay(null),
  });
  return (
    <ActionDialog
      title="Rewind the code"
      description="The later work is saved under a ref. The plan stays, and is not paid for again."
      action={rewind}
      progress={operation && <Operation id={id} text={operation} />}
      submit="Rewind"
      ready={commit !== ""}
    >
      {error ? <Failure error={error} retry={refetch} /> : !steps && <Loading what="the steps" />}
      <Field label="Back to the code as it was after">
        <select name="step" value={commit} onChange={(event) => setChosen(event.target.value)}>
          {steps?.map((step) => (
            <option key={step.commit} value={step.commit}>
              {step.subject} ({shortId(step.commit)})
            </option>
          ))}
        </select>
      </Field>
      <Field label="How should it continue from there?">
        <textarea
          name="note"
          rows={4}
          placeholder="Leave this empty to have that code checked and reviewed as it is"
          value={note}
          onChange={(event) => change({ note: event.target.value })}
        />
      </Field>
    </ActionDialog>
  );
}
