import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { settleDispute } from "./support/dispute";
import { Home } from "./support/Home";

test("a dispute shows the old and the new test with the builder's reason, and one click settles it", async () => {
  const home = new Home();
  const window = await AppWindow.open(home);
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });
  await settleDispute(window, home, async () => expect(await window.accessibilityFaults()).toEqual([]));
});
