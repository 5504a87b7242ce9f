// What a slow connection adds in the window. Each case asserts only that it measured the right thing.

import { appendFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { median, type Row } from "../../scripts/lib/figures.js";
import { AppWindow } from "../window/support/AppWindow";
import { Box } from "../window/support/Box";
import { Home } from "../window/support/Home";
import { timeClick, timeToScreen } from "./probes";

const ROUND_TRIP_MS = 50;
const OPENINGS = 11;
const CHANGES = 21;
/** Longer than every timer that the window has for a local repository's runs. */
const IDLE_SECONDS = 35;

const rows: Row[] = [];

afterAll(() => {
  const file = process.env.TRIPDECK_FIGURES;
  if (file) writeFileSync(file, JSON.stringify(rows));
  else console.table(rows);
});

/** A repository on one of the two machines. */
interface Side {
  /** As the window names it. */
  root: string;
  label: string;
  /** Finds its run on Home. */
  row: string;
  path: string;
  tripdeck(...args: string[]): string;
}

async function machines(): Promise<{ laptop: Home; box: Box; local: Side; remote: Side }> {
  const [laptop, box] = [new Home(), new Box()];
  onTestFinished(async () => {
    await box.stop();
    laptop.remove();
  });
  await box.start(laptop);
  box.install();
  box.relay.delayMs = ROUND_TRIP_MS;
  laptop.write(".config/tripdeck/config.toml", `[hosts.box]\ncommand = ${JSON.stringify(box.command)}\n`);

  const [here, there] = [laptop.repository("shop"), box.repository("shop")];
  return {
    laptop,
    box,
    local: {
      root: here,
      label: "shop",
      row: "[data-run]:not([data-host])",
      path: here,
      tripdeck: (...args) => laptop.tripdeck(here, ...args),
    },
    remote: {
      root: `box:${there}`,
      label: "box:shop",
      row: "[data-run][data-host]",
      path: there,
      tripdeck: (...args) => box.run(there, "tripdeck", ...args),
    },
  };
}

async function windowOn(laptop: Home, sides: Side[]): Promise<AppWindow> {
  const app = await AppWindow.open(laptop);
  onTestFinished(() => app.close());
  for (const { root } of sides) await app.openRepository(root);
  return app;
}

/** Loads the page anew, so that it has read nothing of any run, and lets Home come to rest. */
async function startAtHome(app: AppWindow, { row }: Side): Promise<void> {
  await app.browser.refresh();
  await app.sees("Ready to merge", row);
  await sleep(1_000);
}

function record(measure: string, local: number[], remote: number[], limit: number): void {
  const [here, there] = [median(local), median(remote)];
  const more = (there - here) / ROUND_TRIP_MS;
  expect(more).not.toBeNaN();
  const result = `${more.toFixed(1)} more (${there.toFixed(0)} ms against ${here.toFixed(0)} ms)`;
  rows.push({ measure: `${measure}, in round trips`, result, target: `${limit} more`, met: more <= limit });
}

test("opening a run, and a change to one", async () => {
  const { laptop, local, remote } = await machines();
  for (const side of [local, remote]) side.tripdeck("trip", "start", "greet", "Greet the reader");
  const app = await windowOn(laptop, [local, remote]);

  const open = async (side: Side): Promise<{ page: number; diff: number }> => {
    await startAtHome(app, side);
    const page = await timeClick(app, `${side.row} .run-name`, ".result");
    return { page, diff: page + (await timeClick(app, "[data-tab=changes]", ".diff-line")) };
  };
  const openings = [];
  for (let sample = 0; sample < OPENINGS; sample += 1) {
    openings.push({ here: await open(local), there: await open(remote) });
  }
  for (const [part, measure] of [
    ["page", "Opening a run on a host"],
    ["diff", "Opening it and then its diff"],
  ] as const) {
    const [here, there] = [openings.map((it) => it.here[part]), openings.map((it) => it.there[part])];
    record(measure, here, there, 3);
  }

  const changePlan = (side: Side): Change => {
    const plan = join(JSON.parse(side.tripdeck("show", "greet", "--json")).path, "plan.md");
    const text = readFileSync(plan, "utf8");
    return async (sample) => {
      await app.press("Home");
      await app.click(`${side.row} .run-name`);
      await app.tab("overview");
      const shown = `Change ${sample} of the plan`;
      const changed = text.replace("## Plan Amendments", `## Plan Amendments\n\n- ${shown}`);
      return { shown, write: () => writeFileSync(plan, changed) };
    };
  };
  await timeChanges(app, "A change on a host to the open run", changePlan(local), changePlan(remote));

  const changeStatus = (side: Side): Change => {
    const file = join(side.path, ".git/tripdeck/runs/greet/state.json");
    const state = JSON.parse(readFileSync(file, "utf8"));
    return async (sample) => {
      const status = sample % 2 ? "waiting" : "blocked";
      const text = JSON.stringify({ ...state, status, needs: null, updated_at: new Date().toISOString() });
      return { shown: `${status} · ${side.label}`, write: () => writeFileSync(file, text) };
    };
  };
  await app.press("Home");
  await timeChanges(app, "A change on a host to the list", changeStatus(local), changeStatus(remote));
}, 600_000);

test("a live transcript", async () => {
  const { laptop, box, local, remote } = await machines();
  for (const home of [laptop, box.home]) writeFileSync(home.hold, "");
  for (const side of [local, remote]) side.tripdeck("trip", "start", "greet", "Greet the reader", "--detach");
  const app = await windowOn(laptop, [local, remote]);

  const addLine =
    (side: Side): Change =>
    async (sample) => {
      await app.press("Home");
      await app.click(`${side.row} .run-name`);
      await app.click(".role-card[data-role=architect]");
      await app.sees("The architect begins to draft.", ".transcript");
      const folder = join(side.path, ".git/tripdeck/runs/greet/attempts");
      const file = join(folder, readdirSync(folder).find((name) => /architect.*\.jsonl$/.test(name)) ?? "");
      const shown = `Line ${sample} of the transcript`;
      const entry = `${JSON.stringify({ kind: "output", text: `${shown}\n` })}\n`;
      return { shown, write: () => appendFileSync(file, entry) };
    };
  await timeChanges(app, "A line of a host's live transcript", addLine(local), addLine(remote));
}, 600_000);

/** Gets the window ready for a sample, and says how to make it, and what the window then shows. */
type Change = (sample: number) => Promise<{ shown: string; write: () => void }>;

/** The two sides take turns, so that both meet the same machine. */
async function timeChanges(app: AppWindow, measure: string, local: Change, remote: Change): Promise<void> {
  const time = async (change: Change, sample: number): Promise<number> => {
    const { shown, write } = await change(sample);
    await sleep(500);
    return timeToScreen(app, shown, write);
  };
  const [here, there]: [number[], number[]] = [[], []];
  for (let sample = 0; sample < CHANGES; sample += 1) {
    here.push(await time(local, sample));
    there.push(await time(remote, sample));
  }
  record(measure, here, there, 1);
}

test("an idle connection", async () => {
  const { laptop, box, remote } = await machines();

  // The relay sees only encrypted bytes, so the messages are copied as they pass the server.
  const [server, log] = [`${box.program}-itself`, join(box.home.path, "messages.log")];
  renameSync(box.program, server);
  writeFileSync(box.home.hold, "");
  box.run(remote.path, server, "trip", "start", "greet", "Greet the reader", "--detach");
  box.home.executable("tools/tripdeck", `tee -a "${log}" | "${server}" "$@" | tee -a "${log}"`);
  const messages = (): string[] => readFileSync(log, "utf8").split("\n").slice(0, -1);

  const app = await windowOn(laptop, [remote]);
  await app.openRun("greet");
  await app.click(".role-card[data-role=architect]");
  await app.sees("The architect begins to draft.", ".transcript");
  await sleep(5_000);

  const before = { messages: messages().length, bytes: box.relay.bytes };
  await sleep(IDLE_SECONDS * 1_000);
  const sent = messages().slice(before.messages);
  const others = sent.filter((line) => !line.includes('"method":"alive"'));
  const perSecond = (box.relay.bytes - before.bytes) / IDLE_SECONDS;

  expect(before.messages).toBeGreaterThan(0);
  await app.reaches("Running");
  rows.push({
    measure: `An idle connection's messages in ${IDLE_SECONDS} s, other than keep-alives`,
    result: `${others.length} (${sent.length - others.length} keep-alives, ${perSecond.toFixed(0)} bytes a second)`,
    target: "0",
    met: others.length === 0,
  });
});
