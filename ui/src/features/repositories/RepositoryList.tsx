import { Drama, FolderGit2, Plus, Settings, X } from "lucide-react";
import { useMoves, usePlace } from "../../app/navigation";
import { call, type RepositoryInfo } from "../../backend";
import { useAction } from "../../backend/useAction";
import { IconButton } from "../../components/Button";

export function RepositoryList({ repositories }: { repositories: RepositoryInfo[] }) {
  const place = usePlace();
  const { setOverlay, showHome, showStart, showRepository } = useMoves();
  const close = useAction((root: string) => {
    if (place.root === root) showHome(null);
    return call("close_repository", { folder: root });
  });
  return (
    <div className="repositories">
      <div className="row">
        <h2 className="list-heading">Repositories</h2>
        <IconButton icon={Plus} label="Open a repository (O)" onClick={() => setOverlay({ kind: "open-repository" })} />
      </div>
      <ul>
        {repositories.map(({ root, name, rehearsal }) => (
          <li key={root}>
            <button type="button" className="list-item muted" title={root} onClick={() => showStart(root)}>
              {rehearsal ? <Drama aria-hidden /> : <FolderGit2 aria-hidden />}
              <span className="truncate">{name}</span>
            </button>
            <IconButton icon={X} label={`Close ${name}; its runs continue`} onClick={() => close.mutate(root)} />
            <IconButton
              icon={Settings}
              label={`Settings and worktrees of ${name}`}
              data-always
              onClick={() => showRepository(root, "settings")}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
