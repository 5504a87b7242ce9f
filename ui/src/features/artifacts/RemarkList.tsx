import { useMoves } from "../../app/navigation";
import { Badge, type Look, Mark } from "../../components/Badge";
import { RoleIcon } from "../../runs/RoleName";
import { capitalize } from "../../text/format";
import { gist, splitQuote } from "../../text/gist";
import { answerLook, decisionLook } from "../../trip/looks";
import type { Remarks } from "./story";

/** One round on one version. Approvals take a line each, so that what forced a change stands out. */
export function RemarkList({ remarks: { threads, responses } }: { remarks: Remarks }) {
  return (
    <>
      {threads.map(({ review, section: { decision, concerns } }) => (
        <Remark
          key={review.path}
          path={review.path}
          by={review.reviewer}
          look={decisionLook(decision)}
          text={
            decision?.startsWith("approve")
              ? null
              : concerns.map(({ concern }) => gist(splitQuote(concern).rest)).join(" ")
          }
        />
      ))}
      {responses.map(({ path, author, reviewer, answer, body }) => (
        <Remark
          key={path}
          path={path}
          by={author}
          to={reviewer === "person" ? "you" : capitalize(reviewer)}
          look={answerLook(answer)}
          text={gist(body)}
        />
      ))}
    </>
  );
}

function Remark({
  path,
  by,
  to,
  look,
  text,
}: {
  path: string;
  by: string;
  to?: string;
  look: Look;
  text: string | null;
}) {
  const { setOverlay } = useMoves();
  return (
    <button type="button" className="remark" onClick={() => setOverlay({ kind: "document", path })}>
      <RoleIcon name={by} />
      <span className="truncate">
        {by === "person" ? "You" : capitalize(by)} {to && <span className="muted">to {to}</span>}
        {text === null && (
          <span className="muted">
            approved <Mark {...look} />
          </span>
        )}
      </span>
      {text !== null && <Badge {...look} />}
      {text && <span className="remark-text">{text}</span>}
    </button>
  );
}
