import type { PluginCapability, PluginVersion } from "../../backend";
import { CopyButton } from "../../components/CopyButton";
import { diskSize } from "../../text/format";

/** What a plugin is and may do. `fresh` are the capabilities that the user has not granted before. */
export function Manifest({ plugin, fresh = [] }: { plugin: PluginVersion; fresh?: PluginCapability[] }) {
  const { digest, size, source, manifest } = plugin;
  return (
    <dl className="card divided manifest">
      <div>
        <dt>Does</dt>
        <dd>
          {manifest.validator && <p>Validates documents and diffs. An error blocks the run until it is fixed.</p>}
          {manifest.role_policy && <p>Adds to prompts, and may stop tool calls, changes and gates.</p>}
        </dd>
      </div>
      <div>
        <dt>Capabilities</dt>
        <dd>
          {manifest.capabilities.map(({ name, description }) => (
            <p key={name} className="verbatim">
              {fresh.some((it) => it.name === name) && <strong>New: </strong>}
              <code>{name}</code> {description}
            </p>
          ))}
          <p className={manifest.capabilities.length > 0 ? "muted" : undefined}>
            {manifest.capabilities.length > 0 ? "Nothing else" : "None"}: no files, network, clock or environment.
          </p>
        </dd>
      </div>
      <div>
        <dt>Source</dt>
        <dd className="verbatim">
          {source === manifest.name ? "Comes with Tripdeck" : source}{" "}
          <span className="muted">· {diskSize(Math.ceil(size / 1000))}</span>
        </dd>
      </div>
      <div>
        <dt>SHA-256</dt>
        <dd className="row digest">
          <code className="verbatim">{digest}</code>
          <CopyButton text={digest} label="Copy the digest" />
        </dd>
      </div>
    </dl>
  );
}
