import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { commands, type Status } from "../../backend";
import { detail, summary } from "../../testing/samples";
import { show } from "../../testing/show";
import { RunHeader } from "./RunHeader";

function open(status: Status): void {
  const run = detail({ summary: summary({ status, own: true }) });
  show(<RunHeader id={{ root: "/shop", name: "add-login" }} run={run} />);
}

const names = (selector: string): (string | null)[] =>
  [...document.querySelectorAll(selector)].map((it) => it.getAttribute("aria-label") ?? it.textContent);

test.each<[Status, string[]]>([
  ["running", ["Pause", "Stop"]],
  ["paused", ["Resume"]],
  ["done", ["Follow up", "Merge…"]],
])("a run that is %s offers %j", (status, buttons) => {
  open(status);
  expect(names(".run-title > button")).toEqual(buttons);
});

test("while a command is under way, only the other commands wait", async () => {
  const pause = vi.spyOn(commands, "pauseRun").mockReturnValue(new Promise(() => {}));
  open("running");
  await userEvent.click(screen.getByText("Pause"));
  expect(pause).toHaveBeenCalledWith("/shop", "add-login");
  await expect
    .poll(() => names("button:disabled"), { timeout: 20_000 })
    .toEqual(["Update from the base", "Take over the worktree", "Pause", "Stop"]);
});
