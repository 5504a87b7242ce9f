import "../comments/comments.css";
import { FileClock, Target } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { IterationView } from "../../backend";
import { Badge, type Look, Mark } from "../../components/Badge";
import { Scroll } from "../../components/Scroll";
import { Segmented } from "../../components/Segmented";
import { Empty } from "../../components/states";
import { PARTS, type Part } from "../../loop/outline";
import { Markdown } from "../../markdown/Markdown";
import { Freshness } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";

interface Props {
  iteration: IterationView;
  look: Look;
  /** What is shown beside the evaluation. */
  children: ReactNode;
}

export function IterationPage({ iteration, look, children }: Props) {
  const { number, scope, current, remarks } = iteration;
  const [chosen, setChosen] = useState<Part | null>(null);
  const parts = PARTS.filter(({ part }) => iteration[part]);
  const shown = parts.find(({ part }) => part === chosen) ?? parts[0];
  return (
    <article className="fill iteration">
      <header className="toolbar">
        <h2>Iteration {number}</h2>
        <Mark {...look} />
        <span className="push" />
        {shown && (
          <Segmented
            label="Text of the iteration"
            options={parts.map(({ part, title }) => ({ value: part, label: title }))}
            value={shown.part}
            onChange={setChosen}
          />
        )}
      </header>
      <Scroll key={shown?.part} label={`Iteration ${number}`} className="padded stack">
        {remarks.map((remark, index) => (
          <div key={index} className="card comment" data-role="person">
            <RoleName name="person" />
            <Markdown text={remark} />
          </div>
        ))}
        {shown ? (
          <div className="said">
            <p className="row">
              <RoleName name={shown.author} />
              {shown.part === "evaluation" && <Badge {...look} />}
              {shown.part === "evaluation" && <Freshness current={current} />}
              {shown.part === "evaluation" && scope && (
                <code className="muted truncate push" title={scope}>
                  scope={scope}
                </code>
              )}
            </p>
            <Markdown text={iteration[shown.part] ?? ""} />
            {shown.part === "evaluation" && children}
          </div>
        ) : (
          <Empty icon={FileClock} title="No text of this iteration">
            The plan and the report appear when the Lead has finished. Of another tool's iterations, the mailbox keeps
            only the last.
          </Empty>
        )}
      </Scroll>
    </article>
  );
}

export function Goal({ text }: { text: string }) {
  return (
    <article className="fill iteration">
      <header className="toolbar">
        <h2>Goal</h2>
        <span className="muted truncate push">Only you edit GOAL.md</span>
      </header>
      {text.trim() ? (
        <Scroll label="Goal" className="padded">
          <Markdown text={text} />
        </Scroll>
      ) : (
        <Empty icon={Target} title="The mailbox has no goal">
          Write the mission and its definition of done in GOAL.md. The loop cannot run without it.
        </Empty>
      )}
    </article>
  );
}
