// Twelve runs in two repositories, the morning after. Each test goes on from the one before.

import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";
import { BILLING, playMorning, WEBSHOP } from "./support/morning";

const home = new Home();
let webshop: string;
let billing: string;
let window: AppWindow;

const row = (name: string): string => `[data-run="${name}"]`;
const answer = (name: string, label: string): Promise<void> =>
  window.click(`//*[@data-run="${name}"]//button[not(@disabled)][starts-with(normalize-space(), "${label}")]`);
const listed = (root: string) => JSON.parse(home.tripdeck(root, "list", "--json")).runs;
const isAccessible = async (): Promise<void> => expect(await window.accessibilityFaults()).toEqual([]);

beforeAll(async () => {
  ({ webshop, billing } = await playMorning(home));
  window = await AppWindow.open(home, { folder: webshop });
  await window.openRepository(billing);
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("every outcome, reason and verdict, and the total cost, can be read with no click", async () => {
  for (const { name, row: cells } of [...WEBSHOP, ...BILLING]) {
    for (const cell of cells) await window.sees(cell, row(name));
  }
  const total = [...listed(webshop), ...listed(billing)].reduce((sum, run) => sum + (run.cost_usd ?? 0), 0);
  expect(total).toBeGreaterThan(10);
  await window.sees(`12 runs · At least $${total.toFixed(2)} in total; 2 runs not fully reported`, ".home-total");
  await window.sees(/2 files\s+\+5/, row("cart-total"));

  const hidden = await window.browser.execute(() =>
    Array.from(document.querySelectorAll<HTMLElement>("[data-run]"))
      .filter((it) => it.getBoundingClientRect().bottom > innerHeight)
      .map((it) => it.dataset.run),
  );
  expect(hidden).toEqual([]);
  await isAccessible();
});

test("filters and the search narrow the table and its total", async () => {
  await window.press("To merge 3");
  await window.sees("3 runs", ".home-total");
  await window.type("[name=search]", "billing");
  await window.sees("1 run · $0.80 in total", ".home-total");

  await window.type("[name=search]", "no such words");
  await window.press("Show all runs");
  await window.sees("12 runs", ".home-total");
});

test("the charts show cost and outcomes by agent and by kind", async () => {
  const total = /\$[\d.]+/.exec(await window.text(".home-total"))?.[0];
  await window.press("Charts");
  await window.sees(/Done, not merged\s+4.*Unfinished\s+8/s, ".chart");
  const parts = (await window.text(".chart figcaption")).match(/\$[\d.]+/g) ?? [];
  expect(`$${parts.reduce((sum, part) => sum + Number(part.slice(1)), 0).toFixed(2)}`).toBe(total);
  await window.sees("greeter", ".figures");
  await window.press("By kind");
  await window.sees(/Loop.*Quick fix.*Ticket.*Trip/s, ".figures");
  await isAccessible();
  await window.press("Runs");
});

test("a finished run opens on its result, and a concern is one click from a task", async () => {
  await answer("order-export", "order-export");
  await window.sees(/Export the orders as CSV\s+Cells are quoted/, ".built");
  await window.sees(/one row for each order.*3 orders gave 4 rows.*Passed.*umlauts.*Not tested/s, ".requirements");
  await window.sees(/Evidence.*Proved.*Open concerns.*in memory.*Not tested.*Criterion 3.*Timeline/s, ".result");
  await isAccessible();

  expect(await window.text(".concerns")).not.toContain("3 orders gave 4 rows");
  await window.press("Add to backlog");
  await window.sees("In the backlog as", ".concerns");
  const [task] = JSON.parse(home.tripdeck(webshop, "backlog", "list", "--json")).tasks;
  expect(task).toMatchObject({ text: expect.stringContaining("Write the rows to a stream."), hold: "user" });
  await window.keys("g");
});

test("the good runs are landed in two clicks", async () => {
  const before = window.clicks;
  await window.press("Merge 3 ready");
  await window.sees("1 of its criteria went untested", ".merge-order");
  await isAccessible();
  await window.press("Merge 3 runs");

  for (const name of ["cart-total", "order-export", "invoice-numbers"]) await window.sees("Merged", row(name));
  expect(window.clicks - before).toBe(2);
  expect(home.git(webshop, "ls-tree", "--name-only", "main:src")).toBe("cart.js\nexport.js\nfooter.js\nshop.js\n");
});

test("a set-up command is corrected from the row", async () => {
  await answer("ledger-import", "Correct the command");
  await window.type("[name=setup]", "true");
  await isAccessible();
  await window.press("Save and continue");
  await window.sees("Ready to merge", row("ledger-import"));
});

test("a budget and a cap are raised from the row, where Resume could not work", async () => {
  expect(await window.text(`${row("stock-sync")}, ${row("slow-report")}`)).not.toContain("Resume");
  await answer("stock-sync", "Raise the budget");
  await window.type("[name=budget]", "1");
  await window.sees("Give a higher amount", "[role=dialog]");
  await window.type("[name=budget]", "20");
  await window.press("Change and continue");

  home.script("slow-report", { files: { "greeting.txt": "Hello, at once\n" }, texts: { verdict: "VERDICT: SHIP" } });
  await answer("slow-report", "Raise the cap");
  await window.type("[name=cap]", "3");
  await window.press("Change and continue");

  for (const name of ["stock-sync", "slow-report"]) await window.sees("Ready to merge", row(name));
});

test("a dispute is sent back from the result", async () => {
  await answer("vat-rate", "See what changed");
  await window.sees(/grep -q 19.*grep -q 21.*The test had the old rate/s, ".disputes");
  home.script("vat-rate", {
    files: { "src/vat.js": "export const RATE = 21; // 19 before\n", "tests/vat.sh": "grep -q 19 src/vat.js\n" },
    texts: { verdict: "VERDICT: SHIP" },
  });
  await window.press("Send back");
  await window.type("[role=dialog] textarea", "Keep the old test.");
  await window.press("Send back");
  await window.reaches("Done");
  await window.seesNo(".dispute");
  await window.keys("g");
});

test("no row moves under the pointer while a run changes", async () => {
  const order = () =>
    window.browser.execute(() =>
      Array.from(document.querySelectorAll<HTMLElement>("[data-run]"), (it) => it.dataset.run),
    );
  await expect.poll(order).toHaveLength(12);
  await window.pointAt(`${row("reminders")} .run-name`);
  const before = await order();

  await home.runToRest(webshop, "approve", "guest-checkout");
  await window.sees("Ready to merge", row("guest-checkout"));
  expect(await order()).toEqual(before);

  await window.pointAway();
  await expect.poll(order).not.toEqual(before);
});

test("several runs are selected, and resumed, updated, merged in order or discarded together", async () => {
  const select = async (...names: string[]): Promise<void> => {
    for (const name of names) await window.click(`[aria-label="Select ${name}"]`);
  };

  home.script("gift-cards", { files: { "src/gifts.js": "export {};\n" }, texts: { verdict: "VERDICT: SHIP" } });
  await select("gift-cards", "reminders");
  await isAccessible();
  await window.press("Resume 1");
  await window.sees("Ready to merge", row("gift-cards"));

  await select("gift-cards", "guest-checkout");
  await window.press("Update 2");
  await window.sees("is being updated from main", ".news");
  for (const name of ["gift-cards", "guest-checkout"]) {
    await expect
      .poll(() =>
        home.git(webshop, "ls-tree", "--name-only", `${listed(webshop).find((run) => run.name === name).branch}:src`),
      )
      .toContain("cart.js");
    await window.sees("Ready to merge", row(name));
  }

  await select("stock-sync", "guest-checkout");
  await window.press("Merge 2 in order");
  await window.click("[aria-label='Merge guest-checkout earlier']");
  await window.press("Merge 2 runs");
  await window.sees("Merged", row("stock-sync"));
  expect(home.git(webshop, "log", "-2", "--reverse", "--format=%s", "main")).toBe(
    "Let guests order\nRead the stock from the warehouse\n",
  );

  await select("footer-year", "reminders");
  await window.press("Discard 2");
  await window.press("Discard 2 runs");
  await window.sees("10 runs", ".home-total");
});
