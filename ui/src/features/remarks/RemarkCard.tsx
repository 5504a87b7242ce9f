import "../comments/comments.css";
import { Check, CircleX, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import type { Remark } from "../../backend";
import { Badge } from "../../components/Badge";
import { Link } from "../../markdown/Link";

const LOG_LINES = 6;

/** A colleague's words stay plain text. `children` come first in its head. */
export function RemarkCard({
  remark: { is_ci, author, text, url, handled },
  children,
  action,
}: {
  remark: Remark;
  children?: ReactNode;
  action?: ReactNode;
}) {
  return (
    <div className="card comment colleagues">
      <div className="row">
        {children}
        <Badge
          label={is_ci ? `CI failed: ${author}` : "Unresolved thread"}
          tone={is_ci ? "bad" : "warn"}
          icon={is_ci ? CircleX : MessageSquare}
        />
        {handled && <Badge label="Handled" tone="neutral" icon={Check} />}
        <span className="push" />
        {action}
        <Link url={url}>Open</Link>
      </div>
      {is_ci ? (
        <pre className="code-block verbatim">{text.split("\n").slice(-LOG_LINES).join("\n")}</pre>
      ) : (
        <p className="verbatim">{text}</p>
      )}
    </div>
  );
}
