import "./ticket.css";
import { LayoutDashboard } from "lucide-react";
import { Fragment } from "react";
import { useMoves, usePlace } from "../../app/navigation";
import { useShortcuts } from "../../app/useShortcuts";
import type { HandoffFile, TicketSummary, TicketView } from "../../backend";
import { Mark } from "../../components/Badge";
import { Boundary } from "../../components/Boundary";
import { Panel } from "../../components/Panel";
import { Scroll } from "../../components/Scroll";
import type { RunProps } from "../../runs/props";
import { RoleIcon } from "../../runs/RoleName";
import { roleTitle } from "../../runs/roles";
import { fileLook } from "../../ticket/files";
import { gateLine } from "../overview/gate";
import { Gate } from "./Gate";
import { HandoffPage } from "./HandoffPage";
import { Lanes } from "./Lanes";
import { Requirements } from "./Requirements";

const BOARD = "board";

function groupOf({ kind }: HandoffFile): string {
  if (["plan", "plan-review", "repro"].includes(kind)) return "Planning";
  if (kind === "work-log") return "Work logs";
  if (kind === "person") return "From you";
  return ["release-notes", "release", "ci"].includes(kind) ? "Release" : "Reports";
}

/** The titles of the plan and the work logs begin with the ticket's key, which would fill a narrow list. */
function labelOf({ kind, author, title, number }: HandoffFile): string {
  if (kind === "plan") return "Plan";
  if (kind === "person") return `Message ${number}`;
  return kind === "work-log" ? roleTitle(author) : title;
}

/** Where the ticket stands, and every handoff file. The tab's focus is the board or a file's path. */
export function Ticket({ id, run, ticket, standing }: RunProps & { ticket: TicketView; standing: TicketSummary }) {
  const { focus } = usePlace();
  const { showTab } = useMoves();
  const { files } = ticket;
  const { status } = run.summary;
  // The review of a pull request is what the user came for.
  const first = standing.kind === "review" ? files.at(-1) : undefined;
  const shown = focus === null ? first : files.find(({ path }) => path === focus);
  const show = (file: HandoffFile | undefined): void => showTab("ticket", file?.path ?? BOARD);
  const index = shown ? files.indexOf(shown) : -1;
  useShortcuts({ "]": () => show(files[index + 1] ?? shown), "[": () => show(files[index - 1]) });

  return (
    <div className="split ticket">
      <Scroll label="Handoff files">
        <button type="button" className="list-item" aria-current={!shown} onClick={() => show(undefined)}>
          <span className="role-icon" data-role="">
            <LayoutDashboard aria-hidden />
          </span>
          <span className="truncate">Board</span>
        </button>
        {files.length === 0 && <p className="sidebar-note">Each role's handoff file appears here.</p>}
        {files.map((file, at) => {
          const before = files[at - 1];
          return (
            <Fragment key={file.path}>
              {(!before || groupOf(before) !== groupOf(file)) && <h2 className="list-heading">{groupOf(file)}</h2>}
              <button
                type="button"
                className="list-item"
                title={file.path}
                aria-current={file === shown}
                onClick={() => show(file)}
              >
                <RoleIcon name={file.author} />
                <span className="truncate">{labelOf(file)}</span>
                {file.passed !== null && <Mark {...fileLook(file)} />}
              </button>
            </Fragment>
          );
        })}
      </Scroll>
      <Scroll key={shown?.path} label={shown?.title ?? "Board"} className="padded stack">
        {shown ? (
          <Boundary name={shown.title}>
            <HandoffPage file={shown} />
          </Boundary>
        ) : (
          <>
            {standing.kind !== "review" && <Gate standing={standing} />}
            <Panel title="Lanes" aside={status === "running" && gateLine(run)}>
              <Lanes lanes={standing.lanes} files={files} attempts={run.attempts} onShow={show} />
            </Panel>
            {standing.kind !== "review" && <Requirements id={id} ticket={ticket} />}
          </>
        )}
      </Scroll>
    </div>
  );
}
