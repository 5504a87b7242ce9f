import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const numbered = (lines: number, value: (line: number) => number): string =>
  Array.from({ length: lines }, (_, index) => `const n${index + 1} = ${value(index + 1)};\n`).join("");

const home = new Home();
const root = home.repository("shop", { "a/long.js": numbered(5000, () => 0) });
const worktree = home.worktree(root, "greet");
const drawn = (selector: string): Promise<number> => window.browser.$$(selector).length;
let window: AppWindow;

beforeAll(async () => {
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader");
  const write = (path: string, text: string): void => home.write(join(worktree, path), text);
  write(
    "a/long.js",
    numbered(5000, (line) => (line % 2000 === 0 ? 1 : 0)),
  );
  write(
    "a/vast.js",
    numbered(300_000, (line) => line),
  );
  for (let index = 0; index < 2000; index += 1)
    write(
      `b/${index % 40}/file-${index}.js`,
      numbered(3, () => index),
    );
  home.git(worktree, "add", "--all");
  home.git(worktree, "commit", "--quiet", "--message=Add much");
  window = await AppWindow.open(home, { folder: root });
  await window.openRun("greet");
  await window.tab("changes");
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("of two thousand files, only those in view are drawn, and approvals of earlier code say so", async () => {
  await window.sees("0 of 2003 files seen");
  expect(await drawn(".tree-row")).toBeLessThan(100);
  await window.sees("Saw earlier code", ".verdicts");
});

test("the keys reach a change deep in a long file, and comment on a range", async () => {
  await window.sees("1996 unchanged lines", ".diff");
  for (const key of ["e", ".", "."]) await window.keys(key);
  await window.sees("const n4000 = 1;", ".diff-line[data-selected=new]");
  await window.sees("const n4009 = 0;", ".diff");
  expect(await drawn(".diff-line")).toBeLessThan(300);

  await window.keys(["Shift", "ArrowDown"]);
  await window.keys("c");
  await window.sees("Comment on a/long.js:4000-4001");
  await window.type("[name=comment]", "Why one?");
  await window.keys(["Control", "Enter"]);
  await window.sees("a/long.js:4000-4001", ".draft");
});

test("a diff that is too large says so, and the next file shows", async () => {
  await window.keys("]");
  await window.sees("This diff is too large to show", ".file-page");
  await window.keys("]");
  await window.sees("const n3 = 0;", ".diff");
});

test("an unsent comment outlasts the window", async () => {
  // The web view writes its storage a little later, and the test ends it more abruptly than a person would.
  await expect.poll(() => home.stores("Why one?")).toBe(true);
  await window.close();
  window = await AppWindow.open(home, { folder: root });
  await window.openRun("greet");
  await window.tab("changes");
  await window.press("Request changes (1)");
  await window.press("Send request");
  await window.dialogCloses();
  const review = join(worktree, ".workaholic/.trips/greet/reviews/code-1-person.md");
  await expect.poll(() => readFileSync(review, "utf8")).toContain("const n4000 = 1;\nconst n4001 = 0;");
  await window.reaches("Done");
});
