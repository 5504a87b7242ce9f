import { CircleSlash, X } from "lucide-react";
import type { RunId } from "../../backend";
import { Mark } from "../../components/Badge";
import { IconButton } from "../../components/Button";
import { Scroll } from "../../components/Scroll";
import { Spans } from "../../components/Spans";
import { useStored } from "../../components/useStored";
import { runKey } from "../sidebar/queue";

/** The user's requests that no longer applied when their turn came. They stay until they are dismissed. */
export function Refusals({ id, refusals }: { id: RunId; refusals: string[] }) {
  const [dismissed, dismiss] = useStored<string[]>(`dismissed refusals ${runKey(id)}`);
  // By place as well as by text, since a later request can be refused in the same words.
  const unread = refusals.filter((refusal, index) => dismissed?.[index] !== refusal);
  if (unread.length === 0) return null;
  return (
    <section className="banner" data-tone="warn" aria-label="Your requests that were refused">
      <Mark label="Refused" tone="warn" icon={CircleSlash} />
      <Scroll className="verbatim">
        <strong>
          {unread.length === 1 ? "A request of yours" : `${unread.length} requests of yours`} came too late, and had no
          effect.{" "}
        </strong>
        <Spans text={unread.join("\n")} />
      </Scroll>
      <IconButton icon={X} label="Dismiss" onClick={() => dismiss(refusals)} />
    </section>
  );
}
