// The window's speed. Each case asserts only that it measured the right thing; the table says how fast.

import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { median, type Row, ratio } from "../../scripts/lib/figures.js";
import { built } from "../../scripts/lib/paths.js";
import { AppWindow } from "../window/support/AppWindow";
import { startDriver } from "../window/support/driver";
import { Home } from "../window/support/Home";
import { processorSeconds, scrollThrough, takeLongestPause, timeToScreen, watchFrames } from "./probes";

const rows: Row[] = [];

function record(measure: string, value: number, limit: number, unit: string): void {
  const result = `${value.toFixed(unit === "%" ? 2 : 0)} ${unit}`;
  rows.push({ measure, result, target: `${limit} ${unit}`, met: value <= limit });
}

afterAll(() => writeFileSync(process.env.TRIPDECK_FIGURES ?? "", JSON.stringify(rows)));

/** Makes the finished trip one of so many, the others as merged trips are. */
function copyTrip(home: Home, root: string, runs: number): void {
  const documents = join(home.worktree(root, "greet"), ".workaholic/.trips/greet");
  for (let run = 1; run < runs; run += 1)
    cpSync(documents, join(root, `.workaholic/.trips/run-${run}`), { recursive: true });
}

interface Project {
  home: Home;
  root: string;
}

/** A repository with one finished trip, which `prepare` may add to. */
function project(prepare: (home: Home, root: string) => void = () => {}): Project {
  const home = new Home();
  onTestFinished(() => home.remove());
  const root = home.repository("shop");
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader");
  prepare(home, root);
  return { home, root };
}

/** A window that has not seen the repository yet. */
async function windowFor({ home, root }: Project) {
  rmSync(join(home.path, ".local/share/tripdeck"), { recursive: true, force: true });
  const app = await AppWindow.open(home);
  await app.type("input[name=path]", root);
  await sleep(1500);
  const openRepository = (): Promise<void> => app.browser.keys("Enter");
  const openRun = async (tab: string): Promise<void> => {
    await openRepository();
    await app.click(".run-row");
    await app.tab(tab);
  };
  return { app, openRepository, openRun };
}

async function finishedTrip(prepare?: (home: Home, root: string) => void) {
  const made = project(prepare);
  const opened = await windowFor(made);
  onTestFinished(() => opened.app.close());
  return { ...made, ...opened };
}

const SAMPLES = 5;

interface List {
  name: string;
  /** Finds a row of it. */
  row: string;
  /** The least that it is high, in pixels. */
  height: number;
  /** The tab of the run from which it is opened. */
  from?: string;
  /** What is clicked there. With neither, opening the repository shows it. */
  button?: string;
}

/** Records the longest pause while a list opens and while it scrolls. Each of the five samples has a new window. */
async function measureList(made: Project, { name, row, height, from, button }: List): Promise<void> {
  const [opening, scrolling]: [number[], number[]] = [[], []];

  for (let sample = 0; sample < SAMPLES; sample += 1) {
    const { app, openRepository, openRun } = await windowFor(made);
    try {
      if (from) await openRun(from);
      await sleep(1500);
      await watchFrames(app);
      await (button ? app.click(button) : openRepository());
      await app.browser.$(row).waitForExist();
      await sleep(5000);
      opening.push(await takeLongestPause(app));
      expect(await scrollThrough(app, row)).toBeGreaterThan(height);
      scrolling.push(await takeLongestPause(app));
    } finally {
      await app.close();
    }
  }

  record(`${name}: longest pause in opening`, median(opening), 100, "ms");
  record(`${name}: longest pause in scrolling`, median(scrolling), 100, "ms");
}

test.each([10, 100])("the start, with %i runs", async (runs) => {
  const home = new Home();
  const root = home.repository("shop");
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader");
  copyTrip(home, root, runs);
  const driver = await startDriver(home.env);
  onTestFinished(async () => {
    await driver.stop();
    home.remove();
  });
  const timeTo = async (selector: string, program: string, args: string[]): Promise<number> => {
    const start = Date.now();
    const browser = await driver.launch(program, args);
    const shownAt = await browser.execute(async (css) => {
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(css));
      return Date.now();
    }, selector);
    await browser.deleteSession();
    await sleep(500);
    return shownAt - start;
  };
  const [ours, empty]: [number[], number[]] = [[], []];
  for (let sample = 0; sample < 15; sample += 1) {
    ours.push(await timeTo(".run-row", built("tripdeck-desktop"), [root]));
    empty.push(await timeTo("body", built("examples/empty-window"), []));
  }
  expect(ours.every(Number.isFinite)).toBe(true);
  rows.push(ratio(`The window's start to a list of ${runs} runs`, median(ours), median(empty), 1.5));
  // A stall that strikes one start in three leaves the median alone.
  rows.push(ratio(`The slowest of those starts, with ${runs} runs`, Math.max(...ours.slice(1)), median(empty)));
});

test("a change on disk, and an idle window", async () => {
  const { home, root, app, openRun } = await finishedTrip();
  await openRun("overview");
  await sleep(1500);
  const before = processorSeconds(home.path);
  await sleep(30_000);
  record("Idle window: share of a core", ((processorSeconds(home.path) - before) / 30) * 100, 1, "%");

  const plan = join(home.worktree(root, "greet"), ".workaholic/.trips/greet/plan.md");
  const text = readFileSync(plan, "utf8");
  const times: number[] = [];
  for (let sample = 0; sample < 40; sample += 1) {
    const mark = `Change ${sample} of the plan`;
    const amended = text.replace("## Plan Amendments", `## Plan Amendments\n\n- ${mark}`);
    times.push(await timeToScreen(app, mark, () => writeFileSync(plan, amended)));
    await sleep(300);
  }
  record("Disk to screen, 95th percentile of 40", times.sort((a, b) => a - b)[37] ?? Number.NaN, 100, "ms");
});

/** Makes the finished trip one of so many of Tripdeck's own, each with its branch and without a worktree. */
function copyRun(home: Home, root: string, runs: number): void {
  const store = join(root, ".git/tripdeck/runs");
  const record = JSON.parse(readFileSync(join(store, "greet/run.json"), "utf8"));
  const tip = readFileSync(join(root, ".git/refs/heads/trip/greet"), "utf8");
  for (let run = 1; run < runs; run += 1) {
    const name = `run-${run}`;
    cpSync(join(store, "greet"), join(store, name), { recursive: true });
    const copy = { ...record, name, branch: `trip/${name}`, worktree: join(home.path, "removed", name) };
    writeFileSync(join(store, name, "run.json"), JSON.stringify(copy));
    writeFileSync(join(root, ".git/refs/heads/trip", name), tip);
  }
}

/** The median time from a change to one run's status until the list shows it. */
async function timeToList(runs: number): Promise<number> {
  const { root, app, openRepository } = await finishedTrip((home, root) => copyRun(home, root, runs));
  await openRepository();
  await app.browser.$(".run-row").waitForExist({ timeout: 60_000 });
  await sleep(8000);
  const file = join(root, ".git/tripdeck/runs/greet/state.json");
  const state = JSON.parse(readFileSync(file, "utf8"));
  const times: number[] = [];
  for (let sample = 0; sample < 21; sample += 1) {
    // Both put its row first, where it is on screen.
    const status = sample % 2 ? "waiting" : "blocked";
    const changed = JSON.stringify({ ...state, status, needs: null, updated_at: new Date().toISOString() });
    times.push(await timeToScreen(app, `${status} · shop`, () => writeFileSync(file, changed)));
    await sleep(500);
  }
  return median(times);
}

let timeWithOneRun = Number.NaN;

test("a change to the only run", async () => {
  timeWithOneRun = await timeToList(1);
  expect(timeWithOneRun).toBeGreaterThan(0);
});

test("a change to one of 1,000 of Tripdeck's own runs", async () => {
  rows.push(ratio("Disk to the list with 1,000 runs, against one run", await timeToList(1000), timeWithOneRun, 1.5));
});

test("a transcript of 100,000 lines", async () => {
  const made = project((_, root) => {
    const entry = (line: number): string =>
      JSON.stringify({ kind: "output", text: `test ${line} of the suite ... ok\n` });
    const lines = Array.from({ length: 100_000 }, (_, line) => `${entry(line)}\n`);
    appendFileSync(join(root, ".git/tripdeck/runs/greet/attempts/test-1-planner.1.jsonl"), lines.join(""));
  });
  await measureList(made, {
    name: "100,000-line transcript",
    row: ".transcript *",
    height: 2_000_000,
    from: "activity",
    button: "//*[text()='Turns']",
  });
});

test("a diff of 2,000 files", async () => {
  const made = project((home, root) => {
    const worktree = home.worktree(root, "greet");
    for (let file = 0; file < 2000; file += 1) {
      const text = Array.from({ length: 40 }, (_, line) => `export const value${line} = ${file * line};\n`).join("");
      home.write(join(worktree, `src/part${file % 40}/file${file}.ts`), text);
    }
    home.tripdeck(root, "resume", "greet");
  });
  await measureList(made, {
    name: "The scrolling diff of 2,000 files",
    row: ".diff-line",
    height: 1_500_000,
    from: "result",
    button: "[data-tab=changes]",
  });
});

test("Home with 1,000 runs", async () => {
  const made = project((home, root) => copyRun(home, root, 1000));
  await measureList(made, { name: "Home with 1,000 runs", row: "[data-run]", height: 50_000 });
});
