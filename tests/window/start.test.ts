import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { tryFirstChecks } from "./support/firstChecks";
import { Home } from "./support/Home";

test("a window that is resized while its page loads shows that page", async () => {
  const home = new Home();
  const window = await AppWindow.open(home, { size: [1000, 650] });
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });
  await expect.poll(() => window.browser.execute(() => [innerWidth, innerHeight])).toEqual([1000, 650]);
});

test("a project's checks are tried and saved with one click", async () => {
  const home = new Home();
  const window = await AppWindow.open(home);
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });
  await tryFirstChecks(window, home, async () => expect(await window.accessibilityFaults()).toEqual([]));
});

test("a new run's words and attachments outlast the window, until it has started", async () => {
  const home = new Home();
  const folder = home.repository("shop");
  let window = await AppWindow.open(home, { folder });
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });

  await window.press("New run");
  await window.click("[name=instruction]");
  await window.paste("sketch.png", "a sketch");
  await window.sees("sketch.png", ".material");
  await window.type("[name=instruction]", "Greet");
  await expect.poll(() => home.stores("Greet")).toBe(true);
  await window.close();

  window = await AppWindow.open(home, { folder });
  await window.press("New run");
  await window.sees("sketch.png", ".material");
  await window.press("Start trip");
  await window.reaches("Done");
  expect(readFileSync(join(folder, ".git/tripdeck/runs/greet/given/sketch.png"), "utf8")).toBe("a sketch");

  await window.press("New run");
  expect(await window.text("[role=dialog]")).not.toContain("sketch.png");
});
