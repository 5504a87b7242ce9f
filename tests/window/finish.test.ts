import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const ADDRESS = "https://example.invalid/team/shop/pull/1";

const home = new Home();
const root = home.repository("shop");
const remote = home.remote(root);
let window: AppWindow;

beforeAll(async () => {
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader");
  window = await AppWindow.open(home, { folder: root });
  await window.openRun("greet");
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a pull request is previewed, then pushed and opened", async () => {
  await window.sees("ready to merge", "nav");
  await window.command("Open a pull request");
  await window.sees("Greet the reader", ".proposal");
  expect(existsSync(join(home.path, "gh.jsonl"))).toBe(false);
  await window.press("Open pull request");
  await window.sees(ADDRESS, ".banner");
  expect(readFileSync(join(home.path, "gh.jsonl"), "utf8")).toContain("Greet the reader");
  expect(home.git(remote, "show", "greet:greeting.txt")).toBe("Hello\n");
});

test("a merge adds one commit of code", async () => {
  await window.keys("m");
  await window.sees("Greet the reader", ".proposal");
  await window.sees(/One new commit.*1 file.*greeting.txt/s, ".what-lands");
  const [subject, body] = await window.browser.$$(".proposal .verbatim").map((part) => part.getText());
  await window.press("Squash and merge");
  await window.sees("Merged into main", ".banner");
  expect(home.git(root, "log", "-1", "--format=%B").trim()).toBe(`${subject}\n\n${body}`);
  expect(home.git(root, "rev-list", "--count", "main")).toBe("2\n");
  expect(home.git(root, "show", "--name-only", "--format=", "main")).toBe("greeting.txt\n");
  expect(await window.browser.$("button*=Follow up").isExisting()).toBe(true);
  expect(readFileSync(join(root, "greeting.txt"), "utf8")).toBe("Hello\n");
});

test("a discarded run leaves the list, and the notice says where its commits are", async () => {
  await window.tab("changes");
  await window.sees("Hello", ".diff");
  await window.command("Discard the run");
  await window.press("Discard run");
  await window.sees("refs/tripdeck/discarded/greet", ".notices");
  await window.dialogCloses();
  await window.seesNo("[role=alert]");
  expect(JSON.parse(home.tripdeck(root, "list", "--json")).runs).toEqual([]);
  expect(home.git(root, "show", "refs/tripdeck/discarded/greet:greeting.txt")).toBe("Hello\n");
});
