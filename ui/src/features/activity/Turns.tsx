import { SearchX, Terminal } from "lucide-react";
import { useMoves } from "../../app/navigation";
import type { Attempt, RunId, TurnCommit } from "../../backend";
import { Mark } from "../../components/Badge";
import { Boundary } from "../../components/Boundary";
import { Empty } from "../../components/states";
import { VirtualList } from "../../components/VirtualList";
import { actorOf, attemptKey, isAgentWork } from "../../runs/attempts";
import { ATTEMPT_STATE } from "../../runs/badges";
import { RoleIcon } from "../../runs/RoleName";
import { roleTitle } from "../../runs/roles";
import { AttemptPage } from "./AttemptPage";
import { type Filter, matches } from "./filter";

interface Props {
  id: RunId;
  attempts: Attempt[];
  commits: TurnCommit[];
  filter: Filter;
  /** An attempt's key. If none has it, the view follows the running turn, or the newest. */
  chosen: string;
}

export function Turns({ id, attempts, commits, filter, chosen }: Props) {
  const { showTab } = useMoves();
  if (attempts.length === 0) {
    return (
      <Empty icon={Terminal} title="No turn has run in Tripdeck">
        Prompts and transcripts appear here as agents work. For a run begun by another tool, see the event log.
      </Empty>
    );
  }
  const found = attempts.filter((it) =>
    matches(filter, actorOf(it), [it.title, it.task, ATTEMPT_STATE[it.state].label]),
  );
  const shown =
    found.find((attempt) => attemptKey(attempt) === chosen) ??
    found.findLast(({ state }) => state === "running") ??
    found.at(-1);
  if (!shown) {
    return (
      <Empty icon={SearchX} title="No turn matches">
        Try fewer words, or choose Everyone.
      </Empty>
    );
  }
  return (
    <div className="split">
      <VirtualList label="Turns" items={found} rowHeight={44} reveal={found.indexOf(shown)}>
        {(attempt) => (
          <button
            type="button"
            className="list-item"
            title={attempt.title}
            aria-current={attempt === shown}
            onClick={() => showTab("activity", attemptKey(attempt))}
          >
            <RoleIcon name={actorOf(attempt)} />
            <span className="truncate">
              {attempt.title}
              <small>
                {roleTitle(actorOf(attempt))}
                {attempt.number > 1 && isAgentWork(attempt) && ` · retry ${attempt.number - 1}`}
              </small>
            </span>
            <Mark {...ATTEMPT_STATE[attempt.state]} />
          </button>
        )}
      </VirtualList>
      <Boundary key={attemptKey(shown)} name="This turn">
        <AttemptPage
          id={id}
          attempt={shown}
          commit={shown.state === "accepted" ? commits.findLast(({ turn }) => turn === shown.turn) : undefined}
        />
      </Boundary>
    </div>
  );
}
