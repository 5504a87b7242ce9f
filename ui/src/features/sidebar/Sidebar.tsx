import "./sidebar.css";
import { Plus, Puzzle, Search } from "lucide-react";
import icon from "../../../../src-tauri/icons/icon.svg";
import { useMoves, usePlace } from "../../app/navigation";
import { Button, IconButton } from "../../components/Button";
import { Failure } from "../../components/states";
import { MODIFIER } from "../../text/format";
import { preferredRepository } from "../repositories/preferred";
import { RepositoryList } from "../repositories/RepositoryList";
import { RunList } from "./RunList";
import type { Queue } from "./useQueue";

export function Sidebar({ queue }: { queue: Queue }) {
  const { showStart, showRepository, setOverlay } = useMoves();
  const { root, page } = usePlace();
  const repository = queue.repositories.find((it) => it.root === root) ?? preferredRepository(queue.repositories, root);
  return (
    <nav className="sidebar" aria-label="Runs and repositories">
      <div className="row">
        <button type="button" className="brand" title="Start page" onClick={() => showStart()}>
          <img src={icon} alt="" />
          Tripdeck
        </button>
        <IconButton icon={Search} label={`Commands (${MODIFIER} K)`} onClick={() => setOverlay({ kind: "palette" })} />
      </div>
      <Button icon={Plus} onClick={() => setOverlay({ kind: "new-run" })}>
        New run <kbd className="push">N</kbd>
      </Button>
      <RunList queue={queue} />
      {queue.failures.map(({ root, error, retry }) => (
        <Failure key={root} error={error} retry={retry} />
      ))}
      {repository && (
        <button
          type="button"
          className="list-item"
          aria-current={page === "plugins"}
          onClick={() => showRepository(repository.root, "plugins")}
        >
          <Puzzle aria-hidden className="muted" />
          Plugins
        </button>
      )}
      <RepositoryList repositories={queue.repositories} />
    </nav>
  );
}
