import type { Answer } from "../../backend";
import { Mark } from "../../components/Badge";
import { RoleName } from "../../runs/RoleName";
import { count } from "../../text/format";
import { briefDecisionLook } from "../../trip/looks";
import type { Thread } from "../../trip/threads";
import { threadAnchor } from "./ReviewCard";
import type { RoundOfReviews } from "./rounds";

const OUTCOMES: Record<Answer, string> = { accept: "Accepted", escalate: "Escalated", "no-change": "Answered" };

/** Reviewer by artifact. A cell leads to its concerns, a reviewer's name to the whole review. */
export function Matrix({ round, onRead }: { round: RoundOfReviews; onRead(path: string): void }) {
  return (
    <div className="card">
      <table className="matrix">
        <thead>
          <tr>
            <th scope="col">Reviewer</th>
            {round.subjects.map((subject) => (
              <th key={subject} scope="col">
                {subject}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {round.reviews.map((review) => (
            <tr key={review.path}>
              <th scope="row">
                <button type="button" title="Read the whole review" onClick={() => onRead(review.path)}>
                  <RoleName name={review.reviewer} />
                </button>
              </th>
              {round.subjects.map((subject) => {
                const thread = round.threads.find((it) => it.review === review && it.section.about === subject);
                return <td key={subject}>{thread ? <Cell thread={thread} /> : <span className="muted">–</span>}</td>;
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Cell({ thread }: { thread: Thread }) {
  const { section, response } = thread;
  const look = briefDecisionLook(section.decision);
  const concerns = section.concerns.length > 0 && count(section.concerns.length, "concern");
  return (
    <button
      type="button"
      data-tone={look.tone}
      onClick={() => document.getElementById(threadAnchor(thread))?.scrollIntoView({ block: "start" })}
    >
      <Mark {...look} />
      <span>
        {look.label}
        <small className="muted">{response ? OUTCOMES[response.answer ?? "no-change"] : concerns}</small>
      </span>
    </button>
  );
}
