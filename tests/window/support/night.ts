import { join } from "node:path";
import { expect } from "vitest";
import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";
import type { Visit } from "./tour";

const TASKS = ".task[data-task] .task-name";

/** Fills a backlog, runs it, and lands and reverts what it has built. */
export async function playNight(window: AppWindow, home: Home, visit: Visit): Promise<void> {
  const root = home.repository("cafe");
  const state = (name: string, label: string) => window.sees(label, `[data-task=${name}] > span`);
  await window.openRepository(root);
  await window.press("Backlog");
  await window.sees("The backlog is empty");

  await window.press("Add the first tasks");
  await window.press("A list");
  await window.type("[name=text]", "1. Greet guests\n2. Greet again (after 1)\n3. Greet cooks\n4. Greet <b>nobody</b>");
  await visit("add-tasks");
  await window.press("Add the list");
  await window.sees("greet-guests", "[data-task=greet-again] .earlier");
  await window.sees("Greet <b>nobody</b>", "main");

  await window.choose("Actions on greet-cooks", "Move to the top");
  await window.sees(/^greet-cooks\ngreet-guests/, TASKS);
  await window.choose("Actions on greet-b-nobody-b", "Drop");
  await window.sees(/greet-again$/, TASKS);
  await window.choose("Actions on greet-again", "Hold");
  await state("greet-again", "On hold");
  await window.choose("Actions on greet-again", "Edit");
  await window.click("[name=merge]");
  await visit("edit-task");
  await window.press("Save");
  await window.sees("merges automatically", "[data-task=greet-again]");
  await window.press("Release");

  await window.press("Run…");
  await window.press("Agree");
  await window.type("[name=until]", "7");
  await window.press("Run the backlog");
  await window.sees("is not a time", "[role=dialog]");
  await window.type("[name=until]", "8h");
  await visit("run-backlog");
  await window.press("Run the backlog");
  await window.sees("It ended", ".backlog-bar");
  await window.sees("stacked on greet-guests", "[data-task=greet-again]");
  await window.sees("It conflicts with greet-guests in greeting.txt", "[data-task=greet-cooks]");
  await visit("backlog");

  // The user's edit is in the way, so the queue waits.
  home.write("cafe/greeting.txt", "Mine\n");
  await window.choose("Actions on greet-guests", "Add to the merge queue");
  await window.sees("greeting.txt", "[data-entry=greet-guests]");
  await visit("merge-queue");
  home.git(root, "stash", "--quiet", "--include-untracked");
  await state("greet-again", "Merged");

  await window.choose("Actions on greet-again", "Revert");
  await visit("revert");
  await window.press("Revert");
  await window.sees("merged, and then reverted", "[data-task=greet-again]");
  expect(home.git(root, "show", "main:greeting.txt")).toBe("Hello\n");

  await window.press("Summary");
  await window.sees("1 landed, 1 waiting for you", "[role=dialog]");
  await window.sees(/fix\s+3\s+1\s+0\s+1/, ".figures");
  await visit("summary");
  await window.dismissDialog();
}

export async function rehearseNight(window: AppWindow, visit: Visit): Promise<void> {
  await window.command("Rehearse a night");
  await window.sees("It ended", ".backlog-bar");
  await window.sees("Merged", "[data-task=percent-sign]");
  await visit("night");
}

/** Goes on in the repository of `playNight`, with a trip that reaches its budget. */
export async function raiseBudget(window: AppWindow, home: Home, visit: Visit): Promise<void> {
  home.tripdeck(join(home.path, "cafe"), "trip", "start", "dear", "Greet at length", "--budget=0.01", "--detach");
  await window.press("dear");
  await window.press("Raise the budget");
  await window.type("[name=budget]", "50");
  await visit("adjust");
  await window.press("Change and continue");
  await window.reaches("Done");
  expect(home.git(join(home.path, "cafe"), "status", "--porcelain")).toBe("");
}
