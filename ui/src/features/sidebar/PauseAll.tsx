import { Pause } from "lucide-react";
import { commands } from "../../backend";
import { useAction } from "../../backend/useAction";
import { IconButton } from "../../components/Button";

export const usePauseAll = () => useAction(() => commands.pauseAll());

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
