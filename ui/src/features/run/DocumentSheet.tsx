import { Dialog } from "../../components/Dialog";
import { Scroll } from "../../components/Scroll";
import { Markdown } from "../../markdown/Markdown";
import { outlineOf } from "../../runs/outline";
import type { RunProps } from "../../runs/props";
import { RoleName } from "../../runs/RoleName";
import { Screenshots } from "../hands-on/Screenshots";

/** One of the run's files in full, over whatever view led to it. */
export function DocumentSheet({ id, run, path }: RunProps & { path: string }) {
  const found = outlineOf(run).documents.find((candidate) => candidate.path === path);
  const description = (
    <span className="row">
      {found?.author && <RoleName name={found.author} />}
      <code className="truncate">{path}</code>
    </span>
  );
  return (
    <Dialog shape="sheet" title={found?.title ?? "Missing document"} description={description}>
      <Scroll label="Document" className="padded" data-autofocus>
        {found ? <Markdown text={found.body} /> : <p className="muted">The run no longer has this text.</p>}
        <Screenshots
          id={id}
          all={run.screenshots}
          of={(turn) => path.endsWith(`/${turn.replace(/-after-rollback.*/, "")}.md`)}
        />
      </Scroll>
    </Dialog>
  );
}
