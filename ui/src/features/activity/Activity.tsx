import "./activity.css";
import { useState } from "react";
import { useMoves, usePlace } from "../../app/navigation";
import { Segmented } from "../../components/Segmented";
import { actorOf } from "../../runs/attempts";
import { outlineOf } from "../../runs/outline";
import type { RunProps } from "../../runs/props";
import { roleTitle, toRole } from "../../runs/roles";
import { EventLog } from "./EventLog";
import type { Filter } from "./filter";
import { Turns } from "./Turns";

/** The focus that opens the turns without naming one. */
const LATEST_TURN = "latest";

export function Activity({ id, run }: RunProps) {
  const { focus } = usePlace();
  const { showTab } = useMoves();
  const [filter, setFilter] = useState<Filter>({ text: "", role: "" });
  const outline = outlineOf(run);
  const authors = [...run.attempts.map(actorOf), ...outline.events.map(({ agent }) => toRole(agent))];
  const roles = new Set([...outline.cast, ...authors].filter(Boolean));
  return (
    <>
      <div className="toolbar">
        <Segmented
          label="What to show"
          options={[
            { value: "events", label: "Event log" },
            { value: "turns", label: "Turns" },
          ]}
          value={focus === null ? "events" : "turns"}
          onChange={(value) => showTab("activity", value === "turns" ? LATEST_TURN : undefined)}
        />
        <input
          className="push activity-filter"
          name="filter"
          aria-label="Filter by text"
          placeholder="Filter"
          spellCheck={false}
          value={filter.text}
          onChange={(event) => setFilter({ ...filter, text: event.target.value })}
        />
        <select
          aria-label="Filter by role"
          value={filter.role}
          onChange={(event) => setFilter({ ...filter, role: event.target.value })}
        >
          <option value="">Everyone</option>
          {[...roles].map((role) => (
            <option key={role} value={role}>
              {roleTitle(role)}
            </option>
          ))}
        </select>
      </div>
      {focus === null ? (
        <EventLog outline={outline} filter={filter} live={run.summary.status === "running"} />
      ) : (
        <Turns id={id} attempts={run.attempts} commits={run.commits} filter={filter} chosen={focus} />
      )}
    </>
  );
}
