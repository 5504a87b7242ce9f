import { Spans } from "../../components/Spans";
import { leadOf } from "../../runs/standing";

/** Why a run stands still. A question is shown whole. Of a failure, what the program printed is folded away. */
export function Reason({ text, isQuestion }: { text: string; isQuestion: boolean }) {
  const lead = leadOf(text);
  if (isQuestion || !text.trim().includes("\n")) return <Spans text={text} />;

  return (
    <>
      <Spans text={lead} />
      <details className="reason-details">
        <summary>Details</summary>
        <pre className="code-block verbatim">{text}</pre>
      </details>
    </>
  );
}
