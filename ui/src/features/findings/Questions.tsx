import "./findings.css";
import type { PolicyQuestion } from "../../backend";
import { Spans } from "../../components/Spans";

const MOST_PATHS = 8;

/** What policies hold back until the user answers. */
export function Questions({ questions }: { questions: PolicyQuestion[] }) {
  return (
    <ul className="questions">
      {questions.map(({ plugin, subject, reason, paths }, index) => (
        <li key={index}>
          {subject}
          {plugin && <span className="muted"> ({plugin})</span>}: <Spans text={reason} />{" "}
          <code>
            {paths.slice(0, MOST_PATHS).join(", ")}
            {paths.length > MOST_PATHS && ` and ${paths.length - MOST_PATHS} more`}
          </code>
        </li>
      ))}
    </ul>
  );
}
