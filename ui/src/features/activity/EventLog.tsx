import { ScrollText, SearchX } from "lucide-react";
import { useMoves } from "../../app/navigation";
import { Empty } from "../../components/states";
import { VirtualList } from "../../components/VirtualList";
import type { Outline } from "../../runs/outline";
import { RoleName } from "../../runs/RoleName";
import { moment } from "../../text/format";
import { type Filter, matches } from "./filter";

export function EventLog({ outline, filter, live }: { outline: Outline; filter: Filter; live: boolean }) {
  const { setOverlay } = useMoves();
  if (outline.events.length === 0) {
    return (
      <Empty icon={ScrollText} title="The event log is empty">
        Each step of a run adds a row. A turn that is under way is under Turns.
      </Empty>
    );
  }
  const events = outline.events.filter((it) => matches(filter, it.agent, [it.event, it.target, it.impact]));
  if (events.length === 0) {
    return (
      <Empty icon={SearchX} title="No event matches">
        Try fewer words, or choose Everyone.
      </Empty>
    );
  }
  const paths = new Set(outline.documents.map(({ path }) => path));
  return (
    <VirtualList label="Event log" items={events} rowHeight={50} follow={live}>
      {({ timestamp, agent, event, target, impact }) => (
        <div className="event">
          <span className="muted" title={timestamp}>
            {moment(timestamp)}
          </span>
          <RoleName name={agent} />
          <div>
            <p className="truncate" title={event}>
              {event}
            </p>
            {paths.has(target) ? (
              <button
                type="button"
                className="text-button truncate"
                title={target}
                onClick={() => setOverlay({ kind: "document", path: target })}
              >
                {target.split("/").at(-1)}
              </button>
            ) : (
              <p className="muted truncate" title={target}>
                {target}
              </p>
            )}
          </div>
          <p className="verbatim">{impact}</p>
        </div>
      )}
    </VirtualList>
  );
}
