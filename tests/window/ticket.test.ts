import { rmSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

// One ticket, from the form to its release. Each test goes on from the one before.

const home = new Home();
const root = home.repository("shop");
const branch = (): string => JSON.parse(home.tripdeck(root, "list", "--json")).runs[0].ticket.lanes[0].branch;
let window: AppWindow;

beforeAll(async () => {
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a ticket starts from the form, and opens on the plan that waits for approval", async () => {
  await window.press("New run");
  await window.press("Ticket");
  await window.type("[name=instruction]", "Greet the reader");
  await window.type("[name=key]", "PAY-12");
  await window.click("[name=ask-plan]");
  await window.press("Start ticket");
  await window.sees("The plan waits for your approval", ".banner");
  await window.tab("artifacts");
  await window.sees("The reader is greeted.", ".artifact");
  await window.tab("ticket");
});

test("while a lane works, its claim shows, and why it cannot be released", async () => {
  writeFileSync(home.hold, "");
  await window.press("Approve plan");
  await window.sees(/Claimed by backend-dev.*Working/s, ".lanes");
  await window.sees(/Not ready to release.*There is no review yet/s, ".release-gate");
  await window.sees("0 of 2 proven");
  rmSync(home.hold);
});

test("at the gate, each requirement has its proof, and the failed review can still be read", async () => {
  await window.sees("The release waits for you", ".banner");
  await window.sees("Ready to release", ".release-gate");
  await window.sees("<b>Hello</b>", ".proof");
  const width = () =>
    window.browser.execute(() => document.querySelector<HTMLImageElement>(".proof img")?.naturalWidth ?? 0);
  await expect.poll(width).toBeGreaterThan(0);
  await window.click(".lanes [aria-label*='Request changes']");
  await window.sees("it greets only once", ".handoff");
  await window.tab("changes");
  await window.sees(/Hello.*Hello/s, ".diff");
});

test("nothing is on the branch until the user releases", async () => {
  expect(home.git(root, "rev-list", "--count", `main..${branch()}`)).toBe("0\n");
  await window.sees(/Needs you.*PAY-12\s+release/s, "nav");
  await window.press("PAY-12");
  await window.click(".banner [data-variant=primary]:enabled");
  await window.reaches("Done");
  await window.sees(/Released\s+Nothing was pushed from \w+, as it has no remote\./, ".release-gate");
  await window.sees(home.git(root, "rev-parse", branch()).slice(0, 7), ".lanes");
  expect(home.git(root, "show", `${branch()}:greeting.txt`)).toBe("Hello\nHello\n");
});
