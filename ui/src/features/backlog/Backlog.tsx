import "./backlog.css";

import { useQuery } from "@tanstack/react-query";
import { ListTodo, Plus } from "lucide-react";
import { useMemo, useState } from "react";
import { useMoves } from "../../app/navigation";
import type { BacklogView, QueueEntry, Task } from "../../backend";
import { backlogQuery, conflictsQuery } from "../../backend/queries";
import { Button } from "../../components/Button";
import { Empty, Failure, Loading } from "../../components/states";
import { VirtualList } from "../../components/VirtualList";
import { BacklogToolbar } from "./BacklogToolbar";
import { QueueRow } from "./QueueRow";
import { TaskRow } from "./TaskRow";

type Row = { heading: string; size: number } | { entry: QueueEntry; place: number } | { task: Task; index: number };

function rowsOf({ queue, tasks }: BacklogView): Row[] {
  const part = (heading: string, rows: Row[]): Row[] =>
    rows.length > 0 ? [{ heading, size: rows.length }, ...rows] : [];
  return [
    ...part(
      "Tasks",
      tasks.map((task, index) => ({ task, index })),
    ),
    ...part(
      "Merge queue",
      queue.map((entry, index) => ({ entry, place: index + 1 })),
    ),
  ];
}

function keyOf(row: Row): string {
  if ("heading" in row) return row.heading;
  return "task" in row ? `task ${row.task.name}` : `entry ${row.entry.run}`;
}

export function Backlog({ root }: { root: string }) {
  const { data: backlog, error, refetch } = useQuery(backlogQuery(root));
  if (error) return <Failure error={error} retry={refetch} padded />;
  if (!backlog) return <Loading what="the backlog" />;
  return (
    <>
      <BacklogToolbar root={root} backlog={backlog} />
      <Rows root={root} backlog={backlog} />
    </>
  );
}

function Rows({ root, backlog }: { root: string; backlog: BacklogView }) {
  const { setOverlay } = useMoves();
  const { tasks } = backlog;
  const rows = useMemo(() => rowsOf(backlog), [backlog]);
  const byName = useMemo(() => new Map(tasks.map((task) => [task.name, task])), [tasks]);
  const finished = tasks.filter(({ state }) => state === "done").map(({ name }) => name);
  const conflicts = useQuery(conflictsQuery(root, finished)).data ?? [];
  const [sought, setSought] = useState<string | null>(null);

  if (rows.length === 0) {
    const add = (
      <Button icon={Plus} variant="primary" onClick={() => setOverlay({ kind: "add-tasks", root })}>
        Add the first tasks
      </Button>
    );
    return (
      <Empty icon={ListTodo} title="The backlog is empty" action={add}>
        Add tasks in the evening, and run them. Each starts when the tasks that it depends on are finished, and can
        merge automatically.
      </Empty>
    );
  }
  const reveal = rows.findIndex((row) => "task" in row && row.task.name === sought);
  return (
    <VirtualList label="Backlog" items={rows} keyOf={keyOf} rowHeight={62} reveal={reveal}>
      {(row) => {
        if ("entry" in row) return <QueueRow root={root} {...row} />;
        if ("task" in row) {
          const own = conflicts.filter(({ runs }) => runs.includes(row.task.name));
          return (
            <TaskRow
              root={root}
              {...row}
              tasks={tasks}
              byName={byName}
              conflicts={own}
              isSought={row.task.name === sought}
              onSeek={setSought}
            />
          );
        }
        return (
          <h2 className="list-heading backlog-heading">
            {row.heading} <span className="group-size">{row.size}</span>
          </h2>
        );
      }}
    </VirtualList>
  );
}
