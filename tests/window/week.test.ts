import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";
import { WEEK, weekRepository } from "./support/week";

const home = new Home();
const root = weekRepository(home);
let window: AppWindow;

beforeAll(async () => {
  window = await AppWindow.open(home);
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

const visit = async (view: string): Promise<void> => expect(await window.accessibilityFaults(), view).toEqual([]);

test.each(Object.entries(WEEK))("%s", (_, step) => step({ window, home, root, visit }));
