import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

// A builder deletes two tests, of which the user wants one gone. Each test goes on from the one before.

const LEGACY = "def test_legacy():\n    assert cheque()\n\n";
const CARD = "def test_card():\n    assert card()\n\n";
const CASH = "def test_cash():\n    assert cash()\n";
const REASON = "We no longer take <b>cheques</b>.";

const home = new Home();
const root = home.repository("shop", { "greeting.txt": "Hello\n", "test_pay.py": LEGACY + CARD + CASH });
let window: AppWindow;

beforeAll(async () => {
  home.tripdeck(root, "plugin", "install", "test-guard", "--yes");
  const settings = join(root, "tripdeck.toml");
  writeFileSync(settings, `${readFileSync(settings, "utf8")}\n[plugins.test-guard]\n[ci]\nwaivers = true\n`);
  home.git(root, "commit", "--quiet", "--all", "--message=Guard the tests");
  home.script("fix-cheques", { files: { "test_pay.py": CASH } });
  await home.runToRest(root, "fix", "Remove the legacy test", "--name", "fix-cheques");
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a waiver lets one finding through and no other", async () => {
  await window.openRun("fix-cheques");
  await window.sees(/held back.*2 errors.*test_legacy/s, ".banner");
  await window.press("See the changes");
  await window.sees("not committed", ".held");
  await window.sees(/test_legacy was deleted.*def test_legacy/s, ".file-page");

  await window.press("Waive a finding…");
  await window.click(".waivable:first-child input");
  await window.type("[name=reason]", REASON);
  expect(await window.accessibilityFaults()).toEqual([]);
  await window.click("[role=dialog] [type=submit]");
  await window.dialogCloses();
  await window.sees(/Waived.*test_legacy.*take <b>cheques<\/b>.*Error.*test_card/s, ".file-page");

  await window.sees(/held back.*1 error:.*test_card/s, ".banner");
  await window.reaches("Blocked");
  expect(home.git(root, "diff", "main", "loop/fix-cheques", "--", "test_pay.py")).toBe("");

  home.script("fix-cheques", { files: { "test_pay.py": CARD + CASH } });
  await window.press("Resume");
  await window.reaches("Done");
  await window.tab("result");
  await window.sees(/test-guard.*test_legacy.*Waived by/s, ".waivers");
  expect(await window.accessibilityFaults()).toEqual([]);
});

test("a withdrawn waiver blocks the merge, and one that stands lands with the change", async () => {
  await window.press("Withdraw");
  await window.seesNo(".waivers");
  await window.command("Merge or squash");
  await window.sees(/Findings.*1 error neither fixed nor waived/s, ".checklist");
  await window.click("[role=dialog] [type=submit]");
  await window.sees("Its waiver was withdrawn", "[role=dialog] [role=alert]");

  await window.press("Waive a finding…");
  await window.type("[name=reason]", REASON);
  await window.click("[role=dialog] [type=submit]");
  await window.dialogCloses();
  await window.command("Merge or squash");
  await window.sees(/Waivers.*1 finding of test-guard/s, ".checklist");
  await window.click("[role=dialog] [type=submit]");
  await window.sees("Merged into main", ".banner");

  expect(readFileSync(join(root, "test_pay.py"), "utf8")).toBe(CARD + CASH);
  expect(home.tripdeck(root, "check", "--base", "HEAD~")).toMatch(/waived: test_pay.py.*test_legacy.*cheques/);
});
