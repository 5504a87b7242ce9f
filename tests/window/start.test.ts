import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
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
