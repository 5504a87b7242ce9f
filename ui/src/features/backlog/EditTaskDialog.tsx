import { useQuery } from "@tanstack/react-query";
import { useMoves } from "../../app/navigation";
import { call, type Task } from "../../backend";
import { backlogQuery } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { ActionDialog } from "../../components/ActionDialog";
import { Field } from "../../components/Form";
import { useTyped } from "../../components/useTyped";
import { amount } from "../../text/numbers";
import { MergeField, OptionFields } from "./OptionFields";
import { toOptions, typedOptionsOf } from "./options";

export function EditTaskDialog({ root, name }: { root: string; name: string }) {
  const task = useQuery(backlogQuery(root)).data?.tasks.find((it) => it.name === name);
  return task ? <EditTask root={root} task={task} /> : null;
}

function EditTask({ root, task }: { root: string; task: Task }) {
  const { setOverlay } = useMoves();
  const { name, has_run } = task;
  const stored = { ...typedOptionsOf(task), text: task.text };
  const { fields, change, forget } = useTyped(`edit-task ${root} ${name}`, stored);
  const wanted = has_run ? { ...stored, merge: fields.merge } : fields;
  const edit = useAction(
    () => call("edit_task", { folder: root, task: name, text: wanted.text, options: toOptions(wanted, task) }),
    {
      inlineError: true,
      onDone: forget,
      move: () => setOverlay(null),
    },
  );

  return (
    <ActionDialog
      title={`Edit ${name}`}
      description={
        has_run
          ? "It has started. Open its run to send a note or a follow-up, or to change its budget or agent."
          : "It has not started yet."
      }
      action={edit}
      ready={wanted.text.trim() !== "" && !amount(wanted.budget).error}
      submit="Save"
      showsKey
    >
      <Field label="What should be done?">
        <textarea
          name="text"
          rows={5}
          readOnly={has_run}
          value={fields.text}
          onChange={(event) => change({ text: event.target.value })}
        />
      </Field>
      {!has_run && <OptionFields root={root} name={name} options={fields} onChange={change} />}
      <MergeField options={fields} onChange={change} />
    </ActionDialog>
  );
}
