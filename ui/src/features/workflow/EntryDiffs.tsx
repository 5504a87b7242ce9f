import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { addressOf, type ChangedFile, type Changes, call, type RaceView, type RunId } from "../../backend";
import { Scroll } from "../../components/Scroll";
import { Failure, Loading } from "../../components/states";
import { RoleName } from "../../runs/RoleName";

/** A longer diff of one file is cut. */
const MOST_LINES = 600;
const OPEN_FILES = 4;

/** Each entry's change, side by side. */
export function EntryDiffs({ id, race }: { id: RunId; race: RaceView }) {
  return (
    <div className="entry-diffs">
      {race.entries.map(
        ({ role, turn }) =>
          turn && (
            <section key={role} className="card" aria-label={`The code of ${role}`}>
              <header>
                <RoleName name={role} />
              </header>
              <EntryFiles id={id} turn={turn} />
            </section>
          ),
      )}
    </div>
  );
}

function EntryFiles({ id, turn }: { id: RunId; turn: string }) {
  const { data, error, refetch } = useQuery({
    queryKey: ["entry", id, turn],
    queryFn: () => call("changes", { ...addressOf(id), scope: { kind: "entry", turn } }),
    gcTime: 0,
  });
  if (error) return <Failure error={error} retry={refetch} padded />;
  if (!data) return <Loading what="its code" />;
  return data.files.map((file, index) => (
    <EntryFile key={file.path} id={id} changes={data} file={file} opens={index < OPEN_FILES} />
  ));
}

function EntryFile({ id, changes, file, opens }: { id: RunId; changes: Changes; file: ChangedFile; opens: boolean }) {
  const [isOpen, setOpen] = useState(opens);
  const query = { from: changes.from, to: changes.to, path: file.path, old_path: file.old_path };
  const { data, error, refetch } = useQuery({
    queryKey: ["entry file", id, query],
    queryFn: () => call("file_diff", { ...addressOf(id), query }),
    enabled: isOpen,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const start = data?.patch?.indexOf("\n@@") ?? -1;
  const lines = data?.patch && start >= 0 ? data.patch.slice(start).trim().split("\n") : [];
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="truncate" title={file.path}>
        <code>{file.path}</code>
      </summary>
      {error && <Failure error={error} retry={refetch} padded />}
      <Scroll>
        <pre>
          {lines.slice(0, MOST_LINES).map((line, index) => (
            <span key={index} data-sign={line[0]}>
              {line.slice(0, 400)}
            </span>
          ))}
        </pre>
      </Scroll>
      {data && lines.length === 0 && <p className="muted">It has no lines that can be shown.</p>}
      {lines.length > MOST_LINES && <p className="muted">{lines.length - MOST_LINES} more lines are not shown.</p>}
    </details>
  );
}
