import { ArrowRight } from "lucide-react";
import { useMoves } from "../../app/navigation";
import type { ArtifactView, RollbackView } from "../../backend";
import { RoleIcon } from "../../runs/RoleName";
import { gist } from "../../text/gist";
import { ARTIFACT_KINDS } from "../../trip/roles";
import { changeFocus, passageFocus } from "../artifacts/focus";
import { rollbackBehind } from "../artifacts/story";

/** What an open rollback would have planned again, or what a carried one did. */
export function Replanned({ rollback, artifacts }: { rollback: RollbackView; artifacts: ArtifactView[] }) {
  const { showTab } = useMoves();
  const open = rollback.status === "proposed";
  const redrafts = ARTIFACT_KINDS.flatMap(({ kind, owner }) => {
    const versions = artifacts.filter((it) => it.kind === kind);
    const to = versions.find((it) => rollbackBehind(it) === rollback.number);
    const from = open ? versions.at(-1) : to && versions[versions.indexOf(to) - 1];
    return from ? [{ owner, from, to }] : [];
  });
  if (redrafts.length === 0) return null;
  return (
    <section className="card-body said replanned">
      <p>
        <strong>{open ? "If it passes, these are planned again." : "These were planned again."}</strong>{" "}
        {open && <span className="muted">The new drafts are reviewed afresh. The code stays on the branch.</span>}
      </p>
      <ul>
        {redrafts.map(({ owner, from, to }) => (
          <li key={from.path}>
            <button
              type="button"
              className="card"
              data-role={owner}
              title={to ? "Compare the two" : `Read ${from.name}`}
              onClick={() => showTab("artifacts", to ? changeFocus(to.name) : passageFocus(from.name, null))}
            >
              <span className="row">
                <RoleIcon name={owner} />
                <strong className="truncate">{from.name}</strong>
                <ArrowRight aria-hidden className="muted" />v{to?.version ?? from.version + 1}
              </span>
              <span className="remark-text muted">{gist((to ?? from).body)}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
