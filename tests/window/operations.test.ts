import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const home = new Home();
const root = home.repository("shop");
let window: AppWindow;

beforeAll(async () => {
  appendFileSync(join(root, "tripdeck.toml"), 'slow = "while [ -e slow.txt ]; do sleep 0.1; done"\n');
  home.git(root, "commit", "--quiet", "--all", "--message=Add a check");
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader");
  window = await AppWindow.open(home, { folder: root });
  await window.openRun("greet");
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a problem's suggestion is a button", async () => {
  await window.sees("ready to merge", "nav");
  await window.command("Open a pull request");
  await window.press("Open pull request");
  await window.sees("has no remote", "[role=alert]");
  expect(await window.accessibilityFaults()).toEqual([]);
  await window.press("Merge…");
  await window.sees("Squash and merge", ".dialog-footer");
  await window.dismissDialog();
});

test("a merge says what it is doing, and Cancel leaves the base as it was", async () => {
  home.write(join(root, "slow.txt"), "The merged tree's check never ends.\n");
  home.git(root, "add", "slow.txt");
  home.git(root, "commit", "--quiet", "--message=Move the base");
  const base = home.git(root, "rev-parse", "main");

  await window.keys("m");
  await window.sees("checked first", "[role=dialog]");
  await window.press("Squash and merge");
  // The window's own steps would wait for the merge to end.
  for (const place of ["[role=dialog]", ".run-header"]) {
    const step = () => window.browser.execute((css) => document.querySelector(css)?.textContent, `${place} .operation`);
    await expect.poll(step).toMatch(/check/i);
  }
  await window.browser.$("[role=dialog] .operation button").click();

  await window.sees(/cancelled/i, "[role=dialog] [role=status]");
  await window.seesNo("[role=alert], .operation");
  expect(home.git(root, "rev-parse", "main")).toBe(base);
  await window.sees("ready to merge", "nav");
});
