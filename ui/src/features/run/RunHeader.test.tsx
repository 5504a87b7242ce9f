import { fireEvent, screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { useState } from "react";
import { expect, test } from "vitest";
import type { Action, RunSummary } from "../../backend";
import { fake } from "../../testing/engine";
import { allowed, detail, summary } from "../../testing/samples";
import { show } from "../../testing/show";
import { RunHeader } from "./RunHeader";

const id = { root: "/shop", name: "add-login" };

function open(actions: Action[], part: Partial<RunSummary> = {}): void {
  const refused = { action: "try", refusal: "It has no code yet." } as const;
  const run = detail({ summary: summary(part), actions: [...allowed(...actions), refused] });
  show(<RunHeader id={id} run={run} />);
}

const names = (selector: string): (string | null)[] =>
  [...document.querySelectorAll(selector)].map((it) => it.getAttribute("aria-label") ?? it.textContent);

test.each<[Action[], string[]]>([
  [
    ["pause", "stop"],
    ["Pause", "Stop"],
  ],
  [["iterate"], ["Run one iteration", "Run until it ships"]],
  [
    ["resume", "iterate"],
    ["Run one iteration", "Resume"],
  ],
  [
    ["followup", "merge"],
    ["Follow up", "Merge…"],
  ],
])("a run that allows %j offers %j", (actions, buttons) => {
  open(actions);
  expect(names(".run-buttons > button")).toEqual(buttons);
});

test("while a command is under way, only the other commands wait", async () => {
  const pause = fake("pause").mockReturnValue(new Promise(() => {}));
  open(["pause", "stop", "update", "takeover", "note", "reveal"]);
  await userEvent.click(screen.getByText("Pause"));
  expect(pause).toHaveBeenCalledWith({ folder: "/shop", run: "add-login" });
  await expect.poll(() => names("button:disabled"), { timeout: 20_000 }).toEqual(["Pause", "Stop"]);
});

test("an operation that another client asked for is shown, and can be cancelled", async () => {
  const cancel = fake("cancel").mockResolvedValue(null);
  open([], { status: "done", operation: { kind: "merge", step: null } });
  await screen.findByText("Merging…");
  await userEvent.click(screen.getByText("Cancel"));
  expect(cancel).toHaveBeenCalledWith({ folder: "/shop", run: "add-login" });
});

test("under the pointer, a button whose action has gone is disabled and not replaced", async () => {
  const Header = () => {
    const [actions, setActions] = useState<Action[]>(["pause", "stop"]);
    return (
      <>
        <RunHeader id={id} run={detail({ actions: allowed(...actions) })} />
        <input onChange={() => setActions(["followup", "merge"])} />
      </>
    );
  };
  show(<Header />);
  await userEvent.hover(screen.getByText("Stop"));
  fireEvent.change(screen.getByRole("textbox"), { target: { value: "done" } });
  expect(names(".run-buttons > button:disabled")).toEqual(["Pause", "Stop"]);

  await userEvent.unhover(screen.getByText("Stop"));
  expect(names(".run-buttons > button")).toEqual(["Follow up", "Merge…"]);
});
