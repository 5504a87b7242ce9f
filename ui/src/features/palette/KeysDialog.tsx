import "./palette.css";
import { Dialog } from "../../components/Dialog";
import { Scroll } from "../../components/Scroll";
import { MODIFIER } from "../../text/format";

const KEYS: Record<string, [action: string, ...keys: string[]][]> = {
  Everywhere: [
    ["Commands", `${MODIFIER} K`],
    ["Home", "G"],
    ["Next and previous run", "J", "K"],
    ["The run's tabs", "1 to 7"],
    ["New run", "N"],
    ["Open a repository", "O"],
    ["Note to the next turn", "T"],
    ["Merge", "M"],
    ["Send a form", `${MODIFIER} Enter`],
  ],
  Plan: [
    ["Find", "/"],
    ["History", "H"],
    ["Compare versions", "D"],
    ["Comment on the selection", "C"],
    ["Send the comments", "R"],
  ],
  "Loop and Ticket": [["Next and previous iteration or file", "]", "["]],
  Changes: [
    ["Next and previous file", "]", "["],
    ["Next and previous change", ".", ","],
    ["Choose lines; more with Shift", "↓", "↑"],
    ["Comment on them", "C"],
    ["Mark seen, and continue", "V"],
    ["Show the whole file", "E"],
    ["Unified or split", "U"],
    ["Since my last review", "L"],
    ["Filter files", "/"],
    ["Request changes", "R"],
  ],
};

export function KeysDialog() {
  return (
    <Dialog title="Keys" description="Single-key shortcuts are off while you type or a dialog is open.">
      <Scroll label="Keys" className="padded">
        <div className="keys">
          {Object.entries(KEYS).map(([where, rows]) => (
            <section key={where}>
              <h3>{where}</h3>
              <ul>
                {rows.map(([action, ...keys]) => (
                  <li key={action} className="row">
                    <span>{action}</span>
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </li>
                ))}
              </ul>
            </section>
          ))}
        </div>
      </Scroll>
    </Dialog>
  );
}
