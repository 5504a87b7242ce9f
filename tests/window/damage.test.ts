import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home, removeInUse } from "./support/Home";

const home = new Home();
const root = home.repository("shop");
let window: AppWindow;

beforeAll(async () => {
  for (const name of ["damaged", "deleted"]) home.tripdeck(root, "trip", "start", name, "Greet the reader");
  writeFileSync(
    join(home.worktree(root, "damaged"), ".workaholic/.trips/damaged/plan.md"),
    Buffer.from([0, 255, 254, 45]),
  );
  rmSync(home.worktree(root, "deleted"), { recursive: true });
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a damaged plan.md is named, and the rest of its trip still reads", async () => {
  await window.press("damaged");
  await window.tab("overview");
  await window.sees("plan.md", "[role=tabpanel] [role=alert]");
  await window.sees("Passed", ".evidence");
  await window.tab("artifacts");
  await window.sees("The design of the constructor", "[data-kind=design]");
  await window.tab("changes");
  await window.sees("Hello", ".diff");
});

test("a deleted worktree is named, keeps its diff, and can be restored", async () => {
  await window.press("deleted");
  await window.sees("Its worktree was removed", ".banner");
  await window.tab("changes");
  await window.sees("Hello", ".diff");
  await window.press("Restore worktree");
  await window.seesNo(".banner");
  expect(existsSync(join(home.worktree(root, "deleted"), "greeting.txt"))).toBe(true);
});

test("a settings file that is not valid is corrected as text", async () => {
  const file = join(root, "tripdeck.toml");
  writeFileSync(file, "[checks\n");
  await window.click("[aria-label='Settings and worktrees of shop']");
  await window.sees("tripdeck.toml", ".settings-text [role=alert]");
  expect(await window.accessibilityFaults()).toEqual([]);

  await window.type("[name=settings-text]", '[checks]\nunit = "true"');
  await window.press("Save");
  await window.sees("Roles", ".settings");
  expect(readFileSync(file, "utf8")).toBe('[checks]\nunit = "true"');
});

test("a repository that was deleted is named as that, and its runs offer nothing", async () => {
  await window.openRun("damaged");
  removeInUse(root);

  await window.sees(/shop.*does not exist|no folder.*shop/is, "nav [role=alert]");
  await window.seesNo(".run-row, .run-header");
  expect(await window.text("[role=alert]")).not.toMatch(/fatal|rev-parse/);
});
