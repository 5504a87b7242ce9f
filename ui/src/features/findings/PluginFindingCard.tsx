import "../comments/comments.css";
import "./findings.css";
import { Puzzle } from "lucide-react";
import type { ReactNode } from "react";
import type { PluginFinding, Waiver } from "../../backend";
import { Badge } from "../../components/Badge";
import { Spans } from "../../components/Spans";
import { RESOLVED, SEVERITY, WAIVED } from "./looks";
import { WaiverNote } from "./Waivers";

interface Props {
  finding: PluginFinding;
  resolved?: boolean;
  quote?: string | null;
  waiver?: Waiver | null;
  /** Where it was found, if what surrounds the card does not say. */
  children?: ReactNode;
}

export function PluginFindingCard({ finding, resolved, quote, waiver, children }: Props) {
  const { plugin, severity, message, fix } = finding;
  const look = waiver ? WAIVED : resolved ? RESOLVED : SEVERITY[severity];
  return (
    <div className="card comment plugin-finding" data-tone={look.tone}>
      <div className="row">
        <span className="role-name">
          <Puzzle aria-hidden className="muted" />
          <span className="truncate">{plugin}</span>
        </span>
        <Badge {...look} />
        <span className="push" />
        {children}
      </div>
      {quote && (
        <blockquote>
          <code>{quote}</code>
        </blockquote>
      )}
      <p className="verbatim">
        <Spans text={message} />
      </p>
      {waiver && <WaiverNote waiver={waiver} />}
      {fix && !waiver && (
        <p className="verbatim">
          <strong>Fix:</strong> <Spans text={fix} />
        </p>
      )}
    </div>
  );
}
