import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { PATIENCE_MS } from "./support/driver";
import { Home } from "./support/Home";
import { playNight, raiseBudget, rehearseNight } from "./support/night";

const home = new Home();
delete home.env.TRIPDECK_TRUST;
let window: AppWindow;

beforeAll(async () => {
  window = await AppWindow.open(home);
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

const visit = async (view: string): Promise<void> => expect(await window.accessibilityFaults(), view).toEqual([]);

test("a backlog is filled, run, landed and partly reverted", () => playNight(window, home, visit));

test("a budget is raised for one run, where it has stopped", () => raiseBudget(window, home, visit));

test("a proposed task is accepted, paused, resumed after a kill, and merged through the queue", async () => {
  const root = home.repository("diner");
  const shown = () => JSON.parse(home.tripdeck(root, "show", "greet-twice", "--json"));
  await window.openRepository(root);
  await window.press("Backlog");
  await window.press("Add the first tasks");
  await window.press("From a goal");
  await window.type("[name=text]", "Be friendly");
  home.tripdeck(root, "trust");
  await window.press("Propose tasks");
  await window.press("Accept 1 proposed");
  await window.sees("Not started", "[data-task=greet-twice]");

  home.write(home.hold, "");
  await window.press("Run…");
  // The agent's command names that file, which is now there to be read.
  await window.press("Agree");
  await window.press("Run the backlog");

  await vi.waitFor(() => expect(home.tripdeck(root, "log", "greet-twice")).toContain("lead-1"), {
    timeout: PATIENCE_MS,
    interval: 200,
  });
  await window.press("Pause");
  await window.sees("You paused the backlog.", ".backlog-bar");
  process.kill(shown().pid, "SIGKILL");
  await window.sees("interrupted", "nav");
  rmSync(home.hold);
  await window.command("Resume all");
  await window.sees("To review", "[data-task=greet-twice]");

  home.write("diner/greeting.txt", "Mine\n");
  await window.choose("More actions on the backlog", "Merge every run");
  await window.sees("in the way", "[data-entry=greet-twice]");
  await window.press("Take out");
  await window.seesNo("[data-entry]");
  rmSync(join(root, "greeting.txt"));
  await window.choose("More actions on the backlog", "Merge every run");
  await window.sees("Merged", "[data-task=greet-twice]");
});

test("the rehearsal plays a night", () => rehearseNight(window, visit));
