import "./palette.css";
import { Dialog } from "../../components/Dialog";
import { Scroll } from "../../components/Scroll";
import { MODIFIER } from "../../text/format";

const KEYS: Record<string, [action: string, ...keys: string[]][]> = {
  Everywhere: [
    ["Commands", `${MODIFIER} K`],
    ["Next and previous run", "J", "K"],
    ["The run's tabs", "1 to 6"],
    ["New run", "N"],
    ["Open a repository", "O"],
    ["Note to the next turn", "T"],
    ["Merge", "M"],
    ["Send a form", `${MODIFIER} Enter`],
  ],
  Artifacts: [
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
    ["Mark seen, and go on", "V"],
    ["Show the whole file", "E"],
    ["Unified or split", "U"],
    ["Since I last looked", "L"],
    ["Filter files", "/"],
    ["Request changes", "R"],
  ],
};

export function KeysDialog() {
  return (
    <Dialog title="Keys" description="Single keys rest while a field or a dialog has the keyboard.">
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
