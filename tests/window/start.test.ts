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
