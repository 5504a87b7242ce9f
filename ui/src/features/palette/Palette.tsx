import "./palette.css";
import { Command } from "cmdk";
import { useState } from "react";
import { useMoves } from "../../app/navigation";
import { Dialog } from "../../components/Dialog";
import { Spans } from "../../components/Spans";
import type { Queue } from "../sidebar/useQueue";
import { search } from "./search";
import { useEntries } from "./useEntries";

export function Palette({ queue }: { queue: Queue }) {
  const { setOverlay } = useMoves();
  const [text, setText] = useState("");
  const groups = search(useEntries(queue), text);
  return (
    <Dialog shape="palette" title="Commands" description="Find a command, a run or a document.">
      <Command className="palette" label="Commands" shouldFilter={false} vimBindings={false} loop>
        <Command.Input placeholder="Find a command, a run or a document" value={text} onValueChange={setText} />
        {groups.length === 0 && <p className="loading">Nothing matches. Try fewer words.</p>}
        <Command.List tabIndex={0}>
          {groups.map(({ heading, entries }) => (
            <Command.Group key={heading} heading={heading}>
              {entries.map(({ id, title, detail, icon: Icon, shortcut, refusal, act }) => (
                <Command.Item
                  key={id ?? title}
                  value={id ?? title}
                  disabled={refusal !== undefined}
                  onSelect={() => {
                    setOverlay(null);
                    act();
                  }}
                >
                  <Icon aria-hidden className="muted" />
                  <span className="truncate">{title}</span>
                  {detail && <span className="muted truncate">{detail}</span>}
                  {refusal && (
                    <span className="refusal truncate" title={refusal}>
                      <Spans text={refusal} />
                    </span>
                  )}
                  {shortcut && <kbd className="push">{shortcut}</kbd>}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        <footer className="row muted">
          <kbd>J</kbd>
          <kbd>K</kbd> next and previous run, outside this box
          <kbd className="push">Esc</kbd> close
        </footer>
      </Command>
    </Dialog>
  );
}
