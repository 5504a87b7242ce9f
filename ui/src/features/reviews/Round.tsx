import { useMoves } from "../../app/navigation";
import { Panel } from "../../components/Panel";
import { Markdown } from "../../markdown/Markdown";
import { RoleIcon, RoleName } from "../../runs/RoleName";
import { capitalize } from "../../text/format";
import { gist } from "../../text/gist";
import { Matrix } from "./Matrix";
import { ReviewCard } from "./ReviewCard";
import type { RoundOfReviews } from "./rounds";

export function Round({ round }: { round: RoundOfReviews }) {
  const { setOverlay } = useMoves();
  const read = (path: string): void => setOverlay({ kind: "document", path });
  const loose = [
    ...round.loose.reviews.map((it) => ({
      ...it,
      author: it.reviewer,
      what: "review, with no decision that could be read",
    })),
    ...round.loose.responses.map((it) => ({ ...it, what: `response to ${it.reviewer}` })),
  ];
  const coherent = [...round.reviews, ...round.loose.reviews].filter(({ coherence }) => coherence);
  return (
    <>
      <Panel title={`Round ${round.number}`}>
        <div className="threads">
          {round.reviews.length > 0 && <Matrix round={round} onRead={read} />}
          {loose.length > 0 && (
            <ul className="card divided loose">
              {loose.map(({ path, author, what, body }) => (
                <li key={path}>
                  <button type="button" className="list-item" onClick={() => read(path)}>
                    <RoleIcon name={author} />
                    <span className="truncate">
                      {capitalize(author)}'s {what}
                      <small>{gist(body)}</small>
                    </span>
                    <span className="text-button">Read</span>
                  </button>
                </li>
              ))}
            </ul>
          )}
        </div>
      </Panel>
      {round.subjects.map((subject) => (
        <Panel key={subject} title={subject}>
          <div className="threads">
            {round.threads
              .filter(({ section }) => section.about === subject)
              .map((thread) => (
                <ReviewCard key={thread.review.path} thread={thread} />
              ))}
          </div>
        </Panel>
      ))}
      {coherent.length > 0 && (
        <Panel title="Do the three fit together?">
          <div className="card divided">
            {coherent.map(({ path, reviewer, coherence }) => (
              <div key={path} className="card-body said">
                <RoleName name={reviewer} />
                <Markdown text={coherence ?? ""} />
              </div>
            ))}
          </div>
        </Panel>
      )}
    </>
  );
}
