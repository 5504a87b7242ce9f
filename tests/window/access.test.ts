import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { grantAccess } from "./support/access";
import { Home } from "./support/Home";

test("a repository's wishes are agreed to in New run, and a refusal is granted with one click", async () => {
  const home = new Home();
  delete home.env.TRIPDECK_TRUST;
  const window = await AppWindow.open(home);
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });
  await grantAccess(window, home, async () => expect(await window.accessibilityFaults()).toEqual([]));
});
