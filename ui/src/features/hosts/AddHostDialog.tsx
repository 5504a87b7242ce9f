import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useMoves } from "../../app/navigation";
import { commands, type HostCheck, type HostState } from "../../backend";
import { readHosts, useHosts } from "../../backend/hosts";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Form, TextField } from "../../components/Form";
import { Panel } from "../../components/Panel";
import { Failure } from "../../components/states";
import { useTyped } from "../../components/useTyped";
import { AgentList, ToolList } from "../start/Machine";
import { lineOf } from "./looks";

/** A host is checked before it is saved, and gets Tripdeck's program if it lacks that. A `known` one is checked again. */
export function AddHostDialog({ known }: { known?: HostState }) {
  const { setOverlay } = useMoves();
  const { fields, change, forget } = useTyped(`host ${known?.name ?? ""}`, {
    name: known?.name ?? "",
    line: lineOf(known?.command ?? []),
  });
  const name = fields.name.trim();
  const line = fields.line.trim();

  const check = useMutation({
    mutationFn: async (step: "check" | "copy"): Promise<HostCheck> => {
      if (step === "copy") await commands.copyToHost(name, line);
      return commands.checkHost(name, line);
    },
  });
  const add = useAction(() => commands.addHost(name, line), {
    inlineError: true,
    onDone: async () => {
      await readHosts();
      forget();
    },
    move: () => setOverlay(known ? { kind: "hosts" } : { kind: "browse-host", host: name }),
  });
  // A check is only about the command that it ran.
  const edit = (part: Partial<typeof fields>): void => {
    change(part);
    check.reset();
    add.reset();
  };

  const { problem, can_copy, diagnosis } = check.data ?? {};
  const isFit = check.isSuccess && !problem;
  const failure = add.error ?? check.error ?? problem;
  const isTaken = useHosts().some((host) => host.name === name);
  const save = known ? "Save and connect" : isTaken ? `Replace ${name}` : "Add host";
  const isBusy = check.isPending || add.isPending;

  return (
    <Dialog
      title={known ? `Check ${known.name}` : "Add a host"}
      description="Runs work there, and agents log in there. None of your credentials is copied."
    >
      <Form onSubmit={() => (isFit ? add.mutate() : check.mutate("check"))}>
        <div className="dialog-body">
          <div className="host-fields">
            <TextField
              label="Name"
              name="host"
              placeholder="box"
              data-autofocus
              readOnly={isBusy || known !== undefined}
              value={fields.name}
              onChange={(text) => edit({ name: text })}
            />
            <TextField
              label="The command that leads there"
              name="line"
              placeholder={`ssh ${name || "box"}`}
              readOnly={isBusy}
              value={fields.line}
              onChange={(text) => edit({ line: text })}
            />
          </div>
          <p className="muted">
            Your SSH configuration, jump hosts and keys apply. The command must log in without asking anything.{" "}
            <code>wsl</code>, <code>docker exec -i NAME</code> and <code>kubectl exec -i POD --</code> work too.
          </p>
          {diagnosis && (
            <>
              <Panel title={`Agents on ${name}`}>
                <div className="card">
                  <AgentList agents={diagnosis.agents} />
                </div>
              </Panel>
              <Panel title={`Tools on ${name}`}>
                <ToolList tools={diagnosis.tools} />
              </Panel>
            </>
          )}
        </div>
        <footer className="dialog-footer">
          {failure ? <Failure error={failure} /> : null}
          <p className="muted host-standing" role="status">
            {check.isPending && (check.variables === "copy" ? `Copying Tripdeck to ${name}…` : `Checking ${name}…`)}
            {isFit && `Tripdeck works on ${name}${can_copy ? ", but is older than this one" : ""}.`}
          </p>
          {can_copy && (
            <Button icon={Upload} variant={problem ? "primary" : "plain"} onClick={() => check.mutate("copy")}>
              Copy Tripdeck to {name}
            </Button>
          )}
          <Button type="submit" variant={problem && can_copy ? "plain" : "primary"} disabled={!name || isBusy}>
            {isFit ? save : "Check"}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
