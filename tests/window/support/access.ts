import { expect } from "vitest";
import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";

/** A run in a cloned repository: the user agrees to its settings, and grants a file that its set-up needs. */
export async function grantAccess(
  window: AppWindow,
  home: Home,
  visit: (view: string) => Promise<void>,
): Promise<void> {
  home.write("data/rows.csv", "1\n");
  const root = home.repository("clinic");
  const settings = home.git(root, "show", "HEAD:tripdeck.toml");
  home.write(
    "clinic/tripdeck.toml",
    `${settings}[worktree]\nsetup = "cat ~/data/rows.csv"\n[sandbox]\nhosts = ["docs.example.org"]\n`,
  );
  await window.openRepository(root);
  await window.keys("n");
  await window.press("Quick fix");
  await window.type("[name=instruction]", "Count rows");
  await window.sees("not your other files or keys", ".reach");
  await window.sees("For all: the host docs.example.org", ".consent");
  expect(await window.browser.$("[role=dialog] [type=submit]").isEnabled()).toBe(false);
  await visit("consent");
  await window.press("Agree");
  await window.seesNo(".consent");
  await window.press("Start fix");

  await window.sees("It needs access", ".banner");
  await window.sees("data/rows.csv", ".refused-access");
  await visit("access");
  await window.press("This repository");
  await window.reaches("Done");
  await window.seesNo(".refused-access");
  expect(home.tripdeck(root, "trust")).toContain("You have already agreed to everything");
}
