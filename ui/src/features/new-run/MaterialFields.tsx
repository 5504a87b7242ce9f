import { Paperclip, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef } from "react";
import { commands, drops, type Upload } from "../../backend";
import { Button, IconButton } from "../../components/Button";
import { notify } from "../../components/notices";
import type { DraftProps } from "./draft";
import { readPasted, withUploads } from "./uploads";

/** What every role gets beside the instruction: an issue, and files that are chosen, dropped or pasted. */
export function MaterialFields({ draft: { files, issue }, onChange }: DraftProps) {
  // Reading takes a moment, in which other files may be added or removed.
  const latest = useRef(files);
  useEffect(() => {
    latest.current = files;
  }, [files]);

  /** A file that is refused keeps no other out. */
  const attach = async (reads: Promise<Upload>[]): Promise<void> => {
    const added: Upload[] = [];
    for (const read of await Promise.allSettled(reads)) {
      if (read.status === "fulfilled") added.push(read.value);
      else notify(read.reason);
    }
    latest.current = withUploads(latest.current, added);
    onChange({ files: latest.current });
  };
  const attachPaths = (paths: string[]) => attach(paths.map((path) => commands.readAttachment(path)));

  const onPaste = useEffectEvent(attach);
  const onDrop = useEffectEvent(attachPaths);
  useEffect(() => {
    const paste = (event: ClipboardEvent): void => {
      const pasted = [...(event.clipboardData?.files ?? [])];
      if (pasted.length === 0) return;
      event.preventDefault();
      void onPaste(pasted.map(readPasted));
    };
    const listener = drops.listen((paths) => onDrop(paths));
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
        onClick={() => commands.chooseAttachments().then(attachPaths, notify)}
      >
        Attach
      </Button>
      {files.length > 0 && (
        <ul aria-label="Attachments">
          {files.map((file, index) => (
            <li key={index} className="card row" title={file.name}>
              <span className="truncate">{file.name}</span>
              <IconButton
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() => onChange({ files: files.filter((other) => other !== file) })}
              />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
