import { useMoves } from "../../app/navigation";
import { commands } from "../../backend";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Form } from "../../components/Form";
import { Failure } from "../../components/states";

export function RemovePluginDialog({ name, enabled }: { name: string; enabled: boolean }) {
  const { setOverlay } = useMoves();
  const remove = useAction(() => commands.removePlugin(name), { inlineError: true, move: () => setOverlay(null) });
  return (
    <Dialog title={`Remove ${name}`} description="It leaves this machine. No tripdeck.toml changes.">
      <Form onSubmit={() => remove.mutate()}>
        <div className="dialog-body">
          <p>
            {enabled ? "This repository enables it, so its new runs" : "In a repository that enables it, new runs"} are
            blocked until it is installed again or disabled.
          </p>
        </div>
        <footer className="dialog-footer">
          {remove.isError && <Failure error={remove.error} />}
          <Button type="submit" variant="primary" disabled={remove.isPending}>
            Remove plugin
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
