import { expect, onTestFinished, test } from "vitest";
import { AppWindow, type Theme } from "./support/AppWindow";
import { Home } from "./support/Home";
import { tourLoop, tourNewTrip, tourPlugins, tourRun, tourTicket } from "./support/tour";

const themes: Theme[] = process.env.TRIPDECK_FULL ? ["light", "dark"] : ["light"];

test.each(themes)("axe-core finds nothing serious in any view, in the %s theme", async (theme) => {
  const home = new Home();
  const window = await AppWindow.open(home, { theme });
  onTestFinished(async () => {
    await window.close();
    home.remove();
  });
  const check = async (view: string): Promise<void> => {
    expect.soft(await window.accessibilityFaults(), view).toEqual([]);
  };
  expect(await window.browser.execute(() => matchMedia("(prefers-color-scheme: dark)").matches)).toBe(theme === "dark");

  await window.sees("Claude Code", ".findings");
  await check("start");
  await window.press("Start the rehearsal");
  await window.reaches("Done");
  await tourRun(window, check);
  await tourNewTrip(window, home, check);
  await tourPlugins(window, check);
  await tourLoop(window, check);
  await tourTicket(window, check);
});
