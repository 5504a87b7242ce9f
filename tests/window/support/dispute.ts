import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";
import type { Visit } from "./tour";

/** A trip that passes only by changing its test: the user reads the two side by side, and accepts. */
export async function settleDispute(window: AppWindow, home: Home, visit: Visit): Promise<void> {
  const root = home.repository("stall", {
    "greeting.txt": "Hello\n",
    "tests/greets-once.sh": 'test "$(grep -c Hello greeting.txt)" = 1\n',
  });
  appendFileSync(join(root, "tripdeck.toml"), 'once = "sh tests/greets-once.sh"\n');
  await window.openRepository(root);
  home.tripdeck(root, "trip", "start", "greet-twice", "Greet twice", "--detach");

  await window.press("greet-twice");
  await window.sees("It changed its own tests", ".banner");
  await window.sees("disputed", "nav");
  await window.tab("result");
  await window.sees("= 1", ".dispute [data-side=old]");
  await window.sees("-ge 1", ".dispute [data-side=new]");
  await window.sees("It is to greet twice.");
  await visit("dispute");

  await window.press("Accept");
  await window.reaches("Done");
  await window.sees("You accepted this", ".dispute");
}
