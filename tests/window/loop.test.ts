import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

// One loop, from the form to its merge. Each test goes on from the one before.

const home = new Home();
const root = home.repository("shop");
const mailbox = (name: string): string => home.git(root, "show", `${branch()}:loop-greet/${name}`);
const branch = (): string => JSON.parse(home.tripdeck(root, "list", "--json")).runs[0].branch;
let window: AppWindow;

beforeAll(async () => {
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a loop starts from the form in a worktree of its own, and rests after one iteration", async () => {
  await window.press("New run");
  await window.press("Loop");
  await window.type("[name=instruction]", "Greet the reader.");
  await window.type("[name=name]", "loop-greet");
  await window.type("[name=cap]", "2");
  await window.click("[name=once]");
  await window.press("Start loop");
  await window.sees("iteration 1 of 2", ".run-header");
  await window.reaches("Idle");
  await window.sees("1/2", ".criteria tfoot");
  expect(home.git(root, "status", "--porcelain")).toBe("");
});

test("one more iteration fails the same criterion, which shows as a plateau", async () => {
  await window.press("Run one iteration");
  await window.sees("Plateau", "[aria-label=Criteria]");
  await window.reaches("Idle");
  await window.keys("[");
  await window.press("Plan");
  await window.sees("Step 1 of the plan.", ".iteration");
});

test("at its cap it needs the user, who raises it", async () => {
  await window.press("Run until it ships");
  await window.sees("cap reached", "nav");
  await window.press("Raise the cap");
  await window.type("[name=cap]", "4");
  await window.press("Change and continue");
  await window.sees("Read the greeting of iteration 3 aloud.", ".human-check");
  await window.sees("iteration 3 of 4", ".run-header");
  await window.sees("All pass", "[aria-label=Criteria]");
});

test("the Evaluator's screenshot stands under its verdict, and pushes nothing aside", async () => {
  await window.press("Verdict");
  await window.sees("greeting.png", ".iteration .screenshots");
  const edges = await window.browser.execute(() =>
    Array.from(document.querySelectorAll(".iteration .said > *"), (part) => part.getBoundingClientRect().left),
  );
  expect(edges).toEqual([edges[0], edges[0], edges[0]]);
});

test("a human check that is answered with a direction brings another iteration", async () => {
  await window.press("Redirect");
  await window.type("[role=dialog] textarea", "It sounds curt.");
  await window.press("Send direction");
  await window.sees("Read the greeting of iteration 4 aloud.", ".human-check");
  await window.tab("activity");
  await window.sees("It sounds curt.", ".event");
});

test("the user confirms the human check, and the loop ships", async () => {
  await window.sees(/Needs you.*loop-greet\s+human check/s, "nav");
  await window.press("loop-greet");
  await window.press("Confirm check");
  await window.reaches("Done");
  await window.sees("Ship", ".iterations li:first-child");
  expect(await window.text(".iteration figcaption")).toBe("greeting.png");
  expect(mailbox("VERDICT.md")).toMatch(/^VERDICT: SHIP.*^commit: \w{40}$/ms);
});

test("its code is reviewed without the mailbox, and merged", async () => {
  await window.tab("changes");
  await window.sees("0 of 1 file seen");
  await window.sees("Hello", ".diff");
  await window.command("Merge or squash");
  await window.click("[role=dialog] [type=submit]:enabled");
  await window.sees("Merged into main", ".banner");
  expect(readFileSync(join(root, "greeting.txt"), "utf8")).toBe("Hello\n".repeat(4));
});
