import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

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
