import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";
import { playVeto, rehearseRace } from "./support/workflow";

// One run of `secure` from the form to its merge, and then a race. Each test goes on from the one before.

const home = new Home();
const root = home.repository("shop", { ".tripdeck/workflows/broken.toml": "[[steps]]\nname = 'a'\nrole = 'nobody'\n" });
let window: AppWindow;

beforeAll(async () => {
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("the form names a workflow's mistake", async () => {
  await window.press("New run");
  await window.press("Workflow");
  await window.sees("broken.toml, line 3: there is no role", "[role=dialog]");
});

test("a security judge's veto keeps the run from merging", async () => {
  await playVeto(window, home);
  await window.sees("Security and Maintainability must approve", "[data-step=review]");
  await window.sees("/orders/<id>", ".banner");
  await window.sees("Sent back", "[aria-label='The step review']");
  expect(await window.text(".run-buttons")).not.toContain("Merge");
  expect(() => home.tripdeck(root, "merge", "orders")).toThrow("is not done");
  expect(await window.accessibilityFaults()).toEqual([]);
});

test("once the judge approves the new code, it merges", async () => {
  home.script("orders", { texts: { verdict: "VERDICT: SHIP" } });
  await window.press("Redirect");
  await window.type("[role=dialog] textarea", "Check the order's owner.");
  await window.press("Send direction");
  await window.reaches("Done");
  await window.tab("result");
  await window.sees(/Review: Security.*Approved.*Current code/s, "[aria-label='Checks and reviews']");
  home.tripdeck(root, "merge", "orders");
  await window.sees("Merged into main", ".banner");
});

test("a race's entries stand side by side, with each one's code and the others' tests", async () => {
  await rehearseRace(window, home);
  await window.sees(/Builder A\s*Winner/, ".race");
  await window.sees(/Tests of Builder A\s*Its own\s*Passes\s*Fails/, ".race");
  expect(await window.accessibilityFaults()).toEqual([]);
});
