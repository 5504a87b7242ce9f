import { CornerDownRight } from "lucide-react";
import { useMoves } from "../../app/navigation";
import type { ResponseView } from "../../backend";
import { Badge } from "../../components/Badge";
import { Markdown } from "../../markdown/Markdown";
import { RoleName } from "../../runs/RoleName";
import { withoutHead } from "../../text/gist";
import { answerLook, decisionLook } from "../../trip/looks";
import type { Thread } from "../../trip/threads";

import { Jumps } from "./Jumps";

export function threadAnchor({ review, section }: Thread): string {
  return `${review.path}:${section.about}`;
}

/** One reviewer on one thing: each concern beside its proposal, then the author's response. */
export function ReviewCard({ thread }: { thread: Thread }) {
  const { setOverlay } = useMoves();
  const { review, section, response } = thread;
  return (
    <article className="card thread" id={threadAnchor(thread)}>
      <header>
        <RoleName name={review.reviewer} />
        <Badge {...decisionLook(section.decision)} />
        <button
          type="button"
          className="text-button push"
          onClick={() => setOverlay({ kind: "document", path: review.path })}
        >
          Whole review
        </button>
      </header>
      <div className="divided">
        {section.concerns.length === 0 && (
          <p className="card-body muted">No concern is labelled as one here. The whole review has the reasoning.</p>
        )}
        {section.concerns.map(({ concern, proposal }) => (
          <div key={concern} className="concern">
            <div>
              <h3>Concern</h3>
              <Markdown text={concern} />
              <Jumps about={section.about} concern={concern} />
            </div>
            <div>
              <h3>Proposal</h3>
              {proposal ? <Markdown text={proposal} /> : <p className="muted">None is labelled as one.</p>}
            </div>
          </div>
        ))}
        {response && <Response response={response} />}
      </div>
    </article>
  );
}

function Response({ response }: { response: ResponseView }) {
  return (
    <div className="card-body said response">
      <div className="row">
        <CornerDownRight aria-hidden className="muted" />
        <RoleName name={response.author} />
        <Badge {...answerLook(response.answer)} />
      </div>
      <Markdown text={withoutHead(response.body)} />
    </div>
  );
}
