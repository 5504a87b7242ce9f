import { Pause } from "lucide-react";
import { call } from "../../backend";
import { useAction } from "../../backend/useAction";
import { IconButton } from "../../components/Button";

export const usePauseAll = () => useAction(() => call("pause_all", {}));

export function PauseAll() {
  const pause = usePauseAll();
  return (
    <IconButton
      icon={Pause}
      label="Pause all runs on this machine"
      disabled={pause.isPending}
      onClick={() => pause.mutate()}
    />
  );
}
