import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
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

test("the rehearsal plays a night", () => rehearseNight(window, visit));
