import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

/** Answers the first request as a client does that nobody has logged in to. */
const LOGGED_OUT = String.raw`#!/bin/sh
read -r line
echo "$line" | sed 's/.*"id":\([^,}]*\).*/{"jsonrpc":"2.0","id":\1,"error":{"code":-32000,"message":"No login"}}/'
sleep 600
`;

test("the logins are checked, and a trip that the scripts began is resumed, paused with all others and finished", async () => {
  const home = new Home();
  for (const client of ["claude-agent-acp", "codex-acp", "gemini", "opencode"]) {
    home.write(`bin/${client}`, LOGGED_OUT);
    chmodSync(join(home.path, "bin", client), 0o755);
  }
  home.env.PATH = `${home.path}/bin:${home.env.PATH}`;
  const folder = home.repository("shop");
  const window = await AppWindow.open(home, { folder });
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });
  await window.press("Check agents and logins");
  await window.sees("Not logged in: Start it once in a terminal");
  expect(await window.accessibilityFaults()).toEqual([]);

  home.write(home.hold, "");
  home.tripdeck(folder, "trip", "ensure-worktree", "greet");
  home.tripdeck(join(folder, ".worktrees/greet"), "trip", "init-trip", "greet", "Greet the reader");
  await window.press("greet");
  await window.press("Resume");
  await window.reaches("Running");
  await window.click("button[aria-label^='Pause all']");
  rmSync(home.hold);
  await window.reaches("Paused");
  await window.press("Resume");
  await window.reaches("Done");
  expect(home.git(folder, "show", "trip/greet:greeting.txt")).toBe("Hello\n");
});
