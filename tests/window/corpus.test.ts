import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { corpusRepository, mailboxRepository } from "./support/corpus";
import { Home } from "./support/Home";

const home = new Home();
let window: AppWindow;

beforeAll(async () => {
  window = await AppWindow.open(home);
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

async function check(view: string): Promise<void> {
  await window.seesNo("main .loading");
  expect.soft(await window.text("[role=alert]"), view).toBe("");
  expect.soft(await window.text("[role=tabpanel]"), view).toMatch(/\w/);
}

async function checkTabs(name: string, tabs: string[]): Promise<void> {
  await window.press(name);
  await window.sees(name, "h1");
  for (const tab of tabs) {
    await window.tab(tab);
    await check(`${name} ${tab}`);
  }
}

test("every mailbox of the corpus opens in every tab without an error", async () => {
  const { folder, names } = mailboxRepository(home);
  await window.openRepository(folder);
  expect(names.length).toBeGreaterThan(0);
  for (const name of names) await checkTabs(name, ["result", "overview", "changes", "activity", "loop"]);
  await window.press("loop-runner-scoped-repair");
  await window.sees("scope=local:omnigent/trioctl", ".iteration");
});

// The tests of the CLI read every trip, and drawing them all is slow.
const stride = process.env.TRIPDECK_FULL ? 1 : 3;

test("the trips of the corpus open in every tab without an error", async () => {
  const { folder, names } = corpusRepository(home);
  await window.openRepository(folder);
  expect(names.length).toBeGreaterThan(0);
  for (const name of names.filter((_, index) => index % stride === 0)) {
    await checkTabs(name, ["result", "overview", "reviews", "changes", "rollbacks", "activity", "artifacts"]);
    for (const mode of ["h", "d"]) {
      await window.keys(mode);
      await check(`${name} artifacts, key ${mode}`);
    }
  }
});
