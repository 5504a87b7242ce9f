import "./hands-on.css";
import { AppWindow, Square, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { RunId, Tryout } from "../../backend";
import { Mark } from "../../components/Badge";
import { Button, IconButton } from "../../components/Button";
import { Scroll } from "../../components/Scroll";
import { Link } from "../../markdown/Link";
import { useRunControls } from "../run/useRunControls";

/** The product while it runs. Once it has ended, its log stays until it is dismissed. */
export function TryoutPanel({ id, tryout: { running, url, log, failure, started_at } }: { id: RunId; tryout: Tryout }) {
  const { send, busy } = useRunControls(id);
  const [openedAt] = useState(Date.now);
  const [seen, setSeen] = useState(running);
  const [dismissed, setDismissed] = useState<string | null>(null);
  const output = useRef<HTMLElement>(null);
  if (running && !seen) setSeen(true);
  useEffect(() => {
    if (log) output.current?.scrollTo({ top: output.current.scrollHeight });
  }, [log]);
  const isOld = !seen && Date.parse(started_at) < openedAt;
  if (isOld || dismissed === started_at) return null;
  const stop = (): void => {
    setDismissed(started_at);
    send("end-try");
  };
  return (
    <section className="card tryout" aria-label="The product">
      <header>
        <Mark
          label={running ? "Running" : "Ended"}
          tone={running ? "active" : failure ? "bad" : "neutral"}
          icon={AppWindow}
        />
        <strong>{running ? "You are trying it at" : (failure ?? "It has ended.")}</strong>
        {running && <Link url={url}>{url}</Link>}
        <span className="push" />
        {running ? (
          <Button icon={Square} disabled={busy} onClick={stop}>
            Stop
          </Button>
        ) : (
          <IconButton icon={X} label="Dismiss" onClick={() => setDismissed(started_at)} />
        )}
      </header>
      <Scroll ref={output} label="Its log" className="verbatim">
        {log}
      </Scroll>
    </section>
  );
}
