import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const home = new Home();
let window: AppWindow;

beforeAll(async () => {
  window = await AppWindow.open(home, { pace: 0.1 });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a newcomer starts the rehearsal and sees it finish", async () => {
  await window.sees("Claude Code", ".findings");
  await window.press("Start the rehearsal");
  await window.sees("Rehearsal: scripted, no model", ".run-header");
  await window.reaches("Done");
  await window.sees("ready to merge", "nav");
  await window.seesNo(".steps [data-state=pending], .steps [data-state=current]");
  await window.sees(/Approved.*Current code.*Passed.*Current code/s, ".evidence");
  await window.sees(/Rollback Decided \(\d+ \w+, \d\d:\d\d:\d\d\)/, ".markdown");
});

test("its artifacts can be read, with the story of how they changed", async () => {
  await window.keys("3");
  for (const kind of ["direction", "model", "design"]) {
    await window.sees(/(\S+\s+){20}/, `[data-kind=${kind}] .markdown`);
  }
  await window.press("History");
  for (const step of ["Revision requested", "Accepted and revised", "Escalated", "moderated"]) {
    await window.sees(step, ".lineage");
  }
  await window.press("What changed?");
  await window.sees(/\w/, ".passage ins");
});

test("a review shows each concern beside its proposal, and opens in full", async () => {
  await window.keys("4");
  await window.sees("Code review", ".review-page");
  await window.press("Round 1");
  await window.sees("Revision requested", ".matrix");
  await window.sees(/Concern\s+\S.*Proposal\s+\S/s, ".concern");
  await window.press("Whole review");
  await window.sees("Coherence", "[role=dialog]");
  await window.dismissDialog();
});

test("the palette leads to its rollback vote", async () => {
  await window.command("Rollbacks");
  await window.sees("of 3 agents in support", ".rollback");
  expect(await window.text(".seats")).toContain("Proposed it");
});

test("the smallest window shows its name and its badges whole, in a fifth of its height", async () => {
  await window.browser.setWindowSize(1000, 650);
  await expect.poll(() => window.browser.execute(() => innerWidth)).toBe(1000);
  const cut = await window.browser.execute(() =>
    Array.from(document.querySelectorAll(".run-header :is(h1, .badge .truncate)"))
      .filter((it) => it.scrollWidth > it.clientWidth)
      .map((it) => it.textContent),
  );
  expect(cut).toEqual([]);
  const taken = await window.browser.execute(() => document.querySelector(".tabs")?.getBoundingClientRect().bottom);
  expect(taken).toBeLessThanOrEqual(650 / 5);
});

test("there its plan is one wide column, with an outline and a way to find words", async () => {
  await window.tab("artifacts");
  const edges = (selector: string) =>
    window.browser.execute(
      (css) => Array.from(document.querySelectorAll(css), (it) => it.getBoundingClientRect().toJSON()),
      selector,
    );
  await window.sees(/Direction.*Model.*Design/s, ".outline");
  const documents = await edges(".artifact");
  expect(new Set(documents.map(({ left }) => left)).size).toBe(1);
  expect(documents[0].width).toBeGreaterThan(500);

  await window.click("//*[@aria-label='Outline']/button[.='Design']");
  await expect.poll(async () => (await edges("[data-kind=design]"))[0].top).toBeLessThan(650);

  await window.type("[name=find]", "acceptance criteria");
  await window.sees(/^1 of \d/, ".find [role=status]");
  await expect.poll(async () => (await edges("[data-kind=direction]"))[0].bottom).toBeGreaterThan(200);
});
