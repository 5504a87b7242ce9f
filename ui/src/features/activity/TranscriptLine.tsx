import { Ban, Brain, Info, type LucideIcon, MessageSquare, Terminal, Wrench } from "lucide-react";
import type { EntryKind } from "../../backend";
import type { Line } from "../../backend/transcript";
import { Mark } from "../../components/Badge";
import { capitalize } from "../../text/format";

const ICONS: Record<EntryKind, LucideIcon> = {
  message: MessageSquare,
  thought: Brain,
  tool: Wrench,
  output: Terminal,
  refusal: Ban,
  note: Info,
};

export function TranscriptLine({ line: { kind, text, first } }: { line: Line }) {
  return (
    <div className="transcript-line" data-kind={kind} data-first={first}>
      {first && <Mark label={capitalize(kind)} tone={kind === "refusal" ? "bad" : "neutral"} icon={ICONS[kind]} />}
      <p className="verbatim">{text}</p>
    </div>
  );
}
