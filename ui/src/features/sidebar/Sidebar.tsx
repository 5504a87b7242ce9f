import "./sidebar.css";
import { House, ListTodo, Plus, Puzzle, Search } from "lucide-react";
import icon from "../../../../src-tauri/icons/icon.svg";
import { useMoves, usePlace } from "../../app/navigation";
import { Button, IconButton } from "../../components/Button";
import { Failure } from "../../components/states";
import { MODIFIER } from "../../text/format";
import { preferredRepository } from "../repositories/preferred";
import { RepositoryList } from "../repositories/RepositoryList";
import { RunList } from "./RunList";
import type { Queue } from "./useQueue";

const PAGES = [
  { view: "backlog", title: "Backlog", icon: ListTodo },
  { view: "plugins", title: "Plugins", icon: Puzzle },
] as const;

export function Sidebar({ queue }: { queue: Queue }) {
  const { showHome, showRepository, setOverlay } = useMoves();
  const { root, run, page, isStart } = usePlace();
  const repository = queue.repositories.find((it) => it.root === root) ?? preferredRepository(queue.repositories, root);
  return (
    <nav className="sidebar" aria-label="Runs and repositories">
      <div className="row">
        <span className="brand">
          <img src={icon} alt="" />
          Tripdeck
        </span>
        <IconButton icon={Search} label={`Commands (${MODIFIER} K)`} onClick={() => setOverlay({ kind: "palette" })} />
      </div>
      <Button icon={Plus} onClick={() => setOverlay({ kind: "new-run" })}>
        New run <kbd className="push">N</kbd>
      </Button>
      <button type="button" className="list-item" aria-current={!run && !page && !isStart} onClick={() => showHome()}>
        <House aria-hidden className="muted" /> Home <kbd className="push">G</kbd>
      </button>
      <RunList queue={queue} />
      {queue.failures.map(({ root, error, retry }) => (
        <Failure key={root} error={error} retry={retry} />
      ))}
      {repository && (
        <div>
          {PAGES.map(({ view, title, icon: Icon }) => (
            <button
              key={view}
              type="button"
              className="list-item"
              aria-current={page === view}
              onClick={() => showRepository(repository.root, view)}
            >
              <Icon aria-hidden className="muted" />
              {title}
            </button>
          ))}
        </div>
      )}
      <RepositoryList repositories={queue.repositories} />
    </nav>
  );
}
