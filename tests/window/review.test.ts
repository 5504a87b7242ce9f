// One trip's code, reviewed as on a forge. Each test goes on from the one before.

import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const lines = (count: number): string[] => Array.from({ length: count }, (_, index) => `step(${index + 1});\n`);
const steps = lines(80).with(49, "hurry();\n");

const home = new Home();
const root = home.repository("shop", {
  "greeting.txt": "Hello\n",
  "a.js": "keep();\nvalidate();\n",
  "b.js": lines(80).join(""),
});
const file = (path: string): string => `.file-page[data-path="${path}"]`;
const isAccessible = async (): Promise<void> => expect(await window.accessibilityFaults()).toEqual([]);
let window: AppWindow;

beforeAll(async () => {
  home.script("greet", { files: { "a.js": "keep();\n", "b.js": steps.join("") }, texts: { summary: "Hurry" } });
  home.write(home.unfinished, "");
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader", "--detach");
  window = await AppWindow.open(home, { folder: root });
  await window.openRun("greet");
  await window.tab("changes");
});

afterAll(async () => {
  rmSync(home.unfinished, { force: true });
  await window?.close();
  home.remove();
});

test("the diff is live while the builder works, and stands still for a comment", async () => {
  await window.sees("Live: not committed yet", ".held");
  await window.sees("hurry();", ".diff");
  expect(home.git(root, "show", "trip/greet:b.js")).not.toContain("hurry");

  await window.click(`${file("b.js")} [data-line="50"]`);
  await window.type("[name=comment]", "Do not merge this.");
  await window.sees("Paused while you comment", ".held");
  await window.keys("Escape");
  await window.sees("Live: not committed yet", ".held");

  rmSync(home.unfinished);
  await window.reaches("Done");
  await window.seesNo(".held");
});

test("all files are in one diff, whose context expands", async () => {
  await window.sees(/a\.js.*validate\(\);.*b\.js.*hurry\(\);/s, ".diff");
  expect(await window.text(".diff")).not.toContain("step(30);");

  await window.press("Show the last 20");
  await window.sees("step(30);", ".diff");
  expect(await window.text(".diff")).not.toContain("step(20);");
});

test("what is typed outlasts Escape and another tab, and stands in the way of a merge", async () => {
  await window.click(`${file("a.js")} [data-line="-2"]`);
  await window.type("[name=comment]", "Why did the validation go?");
  await window.tab("result");
  await window.sees("You have not sent 2 comments", ".unsent");

  await window.press("Merge");
  await window.sees(/Unsent comments\s+2 comments/, ".checklist");
  await window.sees(/2 files.*a\.js.*b\.js/s, ".what-lands");
  expect(await window.browser.$("[role=dialog] [type=submit]").isEnabled()).toBe(false);
  await isAccessible();
  await window.click(".checklist li:nth-child(3) button");
  await expect
    .poll(() => window.browser.execute(() => document.querySelector("textarea")?.value))
    .toBe("Why did the validation go?");
});

test("each comment becomes a thread that is answered, and follows its line", async () => {
  home.script("greet", {
    files: { "b.js": ["// Runs every step.\n", "\n", ...steps].join("") },
    texts: { summary: "Explain the steps" },
  });
  await window.press("Request changes (2)");
  await window.press("Send request");
  await window.sees("2 open threads", ".run-header");

  await window.sees(
    /validate\(\);\s+Answered.*Why did the validation go\?.*Constructor.*Done as you ask/s,
    file("a.js"),
  );
  await window.sees(
    /52\s+hurry\(\);\s+Answered\s+These lines are unchanged.*Do not merge this.*Done as you ask/s,
    file("b.js"),
  );
  await isAccessible();
});

test("one commit is picked", async () => {
  const commit = home.git(root, "log", "-1", "--format=%H", "trip/greet", "--", "b.js").trim();
  await window.pick("[name=scope]", commit);
  await window.sees("0 of 1 file seen");
  await expect.poll(() => window.text(".diff code[data-kind=added]")).toMatch(/^\/\/ Runs every step\.\s*$/);
});

test("a thread stays open until the user resolves it, and then the checklist is clear", async () => {
  await window.tab("result");
  await window.press("Resolve");
  await window.sees("1 open thread", ".run-header");
  await window.press("Merge");
  await window.sees("1 thread not resolved", ".checklist");
  await window.dismissDialog();

  await window.press("Resolve");
  await window.sees("Ready to merge", ".run-header");
  await window.press("Merge");
  await window.press("Merge commit");
  await window.click(".what-lands summary");
  const commits = home.git(root, "log", "--format=%H", "main..trip/greet").trim().split("\n");
  await window.sees(`The run's ${commits.length} commits`, ".what-lands");
  for (const commit of commits) await window.sees(commit.slice(0, 7), ".what-lands");
  await window.sees(/Open threads\s+None.*Unsent comments\s+None.*Conflicts\s+None/s, ".checklist");
});

test("a message that is typed outlasts its dialog and the window", async () => {
  await window.press("Edit message");
  await window.type("[name=message]", "Hurry, with care");
  await window.dismissDialog();
  await expect.poll(() => home.stores("Hurry, with care")).toBe(true);
  expect(statSync(join(home.path, ".local/share/dev.tripdeck.desktop")).mode & 0o077).toBe(0);
  await window.close();

  window = await AppWindow.open(home, { folder: root });
  await window.press("Merge…");
  await window.click("[role=dialog] [type=submit]:enabled");
  await window.sees("Merged", "[data-run=greet]");
  expect(home.git(root, "log", "-1", "--format=%s", "main")).toBe("Hurry, with care\n");
});
