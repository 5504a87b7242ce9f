// A review comment becomes a rule, with no compiler. Each test goes on from the one before.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { built } from "../../scripts/lib/paths.js";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const RULE = String.raw`[[rule]]
name = "no-console-log"
forbid = '\bconsole\.log\('
paths = ["src/**"]
message = "Production code does not write to the console."
fix = "Use the logger."
catches = ["console.log(order)"]
passes = ["log.debug(order)"]`;

const home = new Home();
const root = home.repository("shop", { "greeting.txt": "Hello\n", "src/old.js": "console.log('<b>old</b>');\n" });
const rules = join(root, ".tripdeck/rules.toml");
const isAccessible = async (): Promise<void> => expect(await window.accessibilityFaults()).toEqual([]);
let window: AppWindow;

async function comment(line: number, text: string): Promise<void> {
  await window.click(`.file-page[data-path="src/cart.js"] [data-line="${line}"]`);
  await window.type("[name=comment]", text);
  await window.press("Add comment");
}

beforeAll(async () => {
  home.script("cart", { files: { "src/cart.js": "const x = total();\nconsole.log(x);\n" } });
  await home.runToRest(root, "trip", "start", "cart", "Add up the cart");
  window = await AppWindow.open(home, { folder: root });
  await window.openRun("cart");
  await window.tab("changes");
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a comment that no rule can say changes nothing", async () => {
  home.script("tripdeck-rule", { texts: { rule: "NO RULE: A good name takes judgment." } });
  await comment(1, "Choose telling names.");
  await window.press("Never again");
  await window.sees(/no rule can say this.*takes judgment/s, "[role=dialog]");
  await window.dismissDialog();
  await window.click('[aria-label="Delete the comment"]');
  expect(existsSync(rules)).toBe(false);
});

test("a draft is shown with what it catches now and what it would have caught", async () => {
  home.script("tripdeck-rule", { texts: { rule: RULE } });
  await comment(2, "No console output in production code.");
  await window.press("Never again");
  await window.sees(/It catches this change.*src\/cart\.js:2.*console\.log\(x\)/s, '[aria-label="This change"]');
  await window.sees(/1 hit in 1 of.*Begin.*src\/old\.js:1.*<b>old<\/b>/s, '[aria-label="Past commits"]');
  await window.sees("Installs the plugin", '[aria-label="What adding it does"]');
  await isAccessible();
  expect(existsSync(rules)).toBe(false);
});

test("an edit is tried before it can be added, and outlasts the dialog", async () => {
  await window.type("[name=rule]", RULE.replace("log\\(", "warn\\("));
  await window.press("Try the rule");
  await window.sees("The draft, line 7", "[role=dialog] [role=alert]");

  const edited = RULE.replace("Use the logger.", "Use log.debug.");
  await window.type("[name=rule]", edited);
  await window.dismissDialog();
  await window.press("Never again");
  await window.press("Add the rule");
  await window.sees("commit .tripdeck/rules.toml and tripdeck.toml", "[role=dialog]");
  await window.press("Done");
  expect(readFileSync(rules, "utf8")).toBe(`${edited}\n`);
});

test("the rule stops the next run's agent", async () => {
  home.script("till", { files: { "src/till.js": "console.log(sum);\n" } });
  await home.runToRest(root, "trip", "start", "till", "Open the till");
  await window.openRun("till");
  await window.reaches("Blocked");
  await window.sees("src/till.js:1: Production code does not write to the console.");
  expect(home.git(root, "log", "--oneline", "trip/till", "--", "src/till.js")).toBe("");
});

test("once committed, it fails the check in a fresh clone with a fresh home", () => {
  home.git(root, "add", "tripdeck.toml", ".tripdeck/rules.toml");
  home.git(root, "commit", "--quiet", "--message=Keep the console quiet");
  const elsewhere = new Home();
  try {
    const clone = join(elsewhere.path, "clone");
    elsewhere.git(elsewhere.path, "clone", "--quiet", root, clone);
    elsewhere.git(clone, "merge", "--quiet", "--no-edit", "origin/trip/cart");
    elsewhere.tripdeck(clone, "plugin", "sync", "--yes");

    const options = { cwd: clone, env: elsewhere.env, encoding: "utf8" } as const;
    const check = spawnSync(built("tripdeck"), ["check", "--base", "origin/main"], options);
    expect(check.stdout).toContain("src/cart.js:2: Production code does not write to the console.");
    expect(check.status).toBe(1);
  } finally {
    elsewhere.remove();
  }
});

test("the Plugins view replays it, and has no field for the file's text", async () => {
  await window.press("Plugins");
  await window.click("//*[contains(@class, 'plugin-row')][starts-with(normalize-space(), 'rules')]");
  await window.sees(/^rules/, ".plugin-page > header");
  await window.press("Replay");
  await window.sees(/src\/old\.js:1.*does not write to the console/s, '[aria-label="Try it on past commits"]');
  expect(await window.browser.$$(".plugin-setting").length).toBe(1);
  await isAccessible();
});
