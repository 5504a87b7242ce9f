import { Paperclip, X } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { commands, drops } from "../../backend";
import { Button, IconButton } from "../../components/Button";
import { notify } from "../../components/notices";
import type { DraftProps } from "./draft";

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** What every role gets beside the instruction: an issue, and files that are chosen, dropped or pasted. */
export function MaterialFields({ draft: { files, issue }, onChange }: DraftProps) {
  const attach = (paths: string[]): void => onChange({ files: [...new Set([...files, ...paths])] });
  const onArrival = useEffectEvent(attach);
  useEffect(() => {
    const paste = (event: ClipboardEvent): void => {
      const pasted = [...(event.clipboardData?.files ?? [])];
      if (pasted.length === 0) return;
      event.preventDefault();
      Promise.all(pasted.map(async (file) => commands.keepPasted(file.name, await base64Of(file)))).then(
        onArrival,
        notify,
      );
    };
    const listener = drops.listen((paths) => onArrival(paths));
    listener.catch(notify);
    document.addEventListener("paste", paste);
    return () => {
      document.removeEventListener("paste", paste);
      listener.then((stop) => stop()).catch(notify);
    };
  }, []);
  return (
    <div className="material">
      <input
        name="issue"
        aria-label="Issue"
        spellCheck={false}
        placeholder="An issue's address or number, if there is one"
        value={issue}
        onChange={(event) => onChange({ issue: event.target.value })}
      />
      <Button
        icon={Paperclip}
        title="You can also paste or drop files and pictures"
        onClick={() => commands.chooseAttachments().then(attach, notify)}
      >
        Attach
      </Button>
      {files.length > 0 && (
        <ul aria-label="Attachments">
          {files.map((path) => {
            const name = path.split(/[/\\]/).at(-1);
            return (
              <li key={path} className="card row" title={path}>
                <span className="truncate">{name}</span>
                <IconButton
                  icon={X}
                  label={`Remove ${name}`}
                  onClick={() => onChange({ files: files.filter((other) => other !== path) })}
                />
              </li>
            );
          })}
        </ul>
      )}
    </div>
  );
}
