import { CircleAlert, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { explain } from "../backend/problem";
import { Button } from "./Button";
import { Spans } from "./Spans";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="empty">
      <Icon aria-hidden />
      <strong>{title}</strong>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <p className="loading" role="status">
      Reading {what}…
    </p>
  );
}

interface FailureProps {
  error: unknown;
  retry?: () => unknown;
  /** For one that stands in place of a page. */
  padded?: boolean;
  children?: ReactNode;
}

/** The cause of a failure and the way out. */
export function Failure({ error, retry, padded, children }: FailureProps) {
  const { message, hint } = explain(error);
  const failure = (
    <div className="failure" role="alert">
      <CircleAlert aria-hidden />
      <div>
        <p>
          <Spans text={message} />
        </p>
        {hint && (
          <p className="muted">
            <Spans text={hint} />
          </p>
        )}
      </div>
      {retry && (
        <Button icon={RotateCw} onClick={() => retry()}>
          Try again
        </Button>
      )}
      {children}
    </div>
  );
  return padded ? <div className="padded">{failure}</div> : failure;
}
