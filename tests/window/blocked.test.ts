import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";
import { correctWorkspace } from "./support/workspace";

const CRASHING = `
[agents.greeter]
protocol = "command"
command = ["sh", "-c", "echo Out of credit; exit 1"]

[roles]
default = "greeter"
`;

test("a run begun in a terminal shows why it is blocked, and resumes once that is fixed", async () => {
  const home = new Home();
  const folder = home.repository("shop");
  const window = await AppWindow.open(home, { folder });
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });
  await window.sees("Start a run in shop");

  home.write("shop/tripdeck.toml", CRASHING);
  home.tripdeck(folder, "trip", "start", "greet", "Greet the reader", "--detach");
  await window.sees("Needs you", "nav");
  await window.press("greet");
  await window.reaches("Blocked");
  await window.sees("Out of credit", ".banner");
  expect(await window.accessibilityFaults()).toEqual([]);

  home.git(folder, "restore", "tripdeck.toml");
  await window.press("Reload settings and resume");
  await window.reaches("Done");
  expect(home.git(folder, "show", "trip/greet:greeting.txt")).toBe("Hello\n");
});

test("an agent that fails is exchanged from the run's row", async () => {
  const home = new Home();
  const folder = home.repository("shop");
  appendFileSync(join(folder, "tripdeck.toml"), '[agents.broke]\nprotocol = "command"\ncommand = ["false"]\n');
  await home.runToRest(folder, "fix", "Greet", "--agent=broke");
  const window = await AppWindow.open(home, { folder });
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });

  await window.press("Change the agent");
  await window.pick("[name=agent]", "greeter");
  await window.press("Change and continue");
  await window.sees("Ready to merge", "[data-run]");
});

test("a workspace ticket's set-up is corrected for the one repository in which it fails", async () => {
  const home = new Home();
  const window = await AppWindow.open(home);
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });

  const workspace = await correctWorkspace(window, home, async () =>
    expect(await window.accessibilityFaults()).toEqual([]),
  );

  expect(readFileSync(join(workspace, "tripdeck.toml"), "utf8")).toMatch(
    /\[worktree]\nsetup = "sh install.sh"\n\n\[repos.web.worktree]\nsetup = "echo Nothing to install"\n$/,
  );
});

test("a ticket at its cap gets a higher one from its row", async () => {
  const home = new Home();
  const folder = home.repository("shop");
  appendFileSync(join(folder, "tripdeck.toml"), "[limits]\nticket_cycles = 1\n");
  await home.runToRest(folder, "ticket", "start", "PAY-8", "Greet the reader", "--kind=feature");
  const window = await AppWindow.open(home, { folder });
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });

  await window.press("Raise the limit");
  await window.type("[name=cap]", "3");
  await window.press("Change and continue");
  await window.sees("Release", "[data-run] .badge");
});
