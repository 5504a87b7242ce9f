import type { HandoffFile } from "../../backend";
import { Badge } from "../../components/Badge";
import { Panel } from "../../components/Panel";
import { Markdown } from "../../markdown/Markdown";
import { Freshness } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";
import { list } from "../../text/format";
import { fileLook } from "../../ticket/files";

export function HandoffPage({ file }: { file: HandoffFile }) {
  const { title, current, author, verdict, passed, lanes, path, body } = file;
  return (
    <Panel title={title} aside={<Freshness current={current} />}>
      <article className="card handoff">
        <header>
          <RoleName name={author} />
          {verdict && <Badge {...fileLook(file)} />}
          {passed === false && lanes.length > 0 && <span className="muted truncate">back to {list(lanes)}</span>}
          <code className="muted truncate push">{path}</code>
        </header>
        <div className="card-body">
          <Markdown text={body} />
        </div>
      </article>
    </Panel>
  );
}
