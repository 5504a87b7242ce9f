import { CircleDashed } from "lucide-react";
import { type Tab, useMoves } from "../../app/navigation";
import type { RunId } from "../../backend";
import { Mark } from "../../components/Badge";
import { Button } from "../../components/Button";
import { count } from "../../text/format";
import { useDrafts } from "./useDrafts";

/** Keeps unsent comments in view on the tabs that have no button to send them. */
export function UnsentComments({ id, tab }: { id: RunId; tab: Tab }) {
  const { showTab } = useMoves();
  const places = [
    { about: "plan", home: "artifacts", total: useDrafts(id, "plan").unsent.length },
    { about: "code", home: "changes", total: useDrafts(id, "code").unsent.length },
  ] as const;

  return places
    .filter(({ home, total }) => total > 0 && home !== tab)
    .map(({ about, home, total }) => (
      <section key={about} className="banner unsent" aria-label={`Unsent comments on the ${about}`}>
        <Mark label="Not sent" tone="warn" icon={CircleDashed} />
        <p>
          You have not sent {count(total, "comment")} on the {about}.
        </p>
        <Button className="button push" onClick={() => showTab(home)}>
          Go to the comments
        </Button>
      </section>
    ));
}
