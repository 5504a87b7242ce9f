import { appendFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inTurn, mean, median, ratio } from "./figures.js";
import { built } from "./paths.js";
import { ITERATIONS, Workspace } from "./Workspace.js";

/** @typedef {import("./figures.js").Row} Row */

const TRIPDECK = built("tripdeck", "release");
const TICKET = ["ticket", "start", "--kind", "feature"];

const ONE_CHECKOUT = "git worktree add -q --detach .worktrees/plain; git worktree remove .worktrees/plain";

/** A trip's git work: its worktree, two scratch checkouts, and `$2` commits. */
const BY_SCRIPT = `git worktree add -q -b script/$1 .worktrees/$1; cd .worktrees/$1
for role in planner architect; do git worktree add -q --detach ../$1-$role; done
for role in planner architect; do git worktree remove --force ../$1-$role; done
for step in $(seq $2); do echo $step >> log.md; git add -A; git commit -qm Step; done`;

/**
 * @param {Workspace} space
 * @param {string} shop
 * @returns {number} The mean time between turns, in the middle one of three trips.
 */
function tripGap(space, shop) {
  const gaps = [1, 2, 3].map((number) => {
    space.timed(".", "sync");
    space.timed(shop, TRIPDECK, "trip", "start", `trip-${number}`, "Greet");
    return mean(space.gaps());
  });
  return median(gaps);
}

/**
 * @param {Workspace} space
 * @param {string} shop
 * @returns {number} How long git takes to add and commit a change to one file.
 */
function bareCommit(space, shop) {
  appendFileSync(join(space.root, shop, "greeting.txt"), "hello\n");
  return space.timed(shop, "git", "add", "-A") + space.timed(shop, "git", "commit", "-qm", "Greet");
}

/**
 * @param {Workspace} space
 * @param {number} files
 * @returns {Row[]}
 */
function turns(space, files) {
  const [shop, size] = [`shop-${files}`, `${files.toLocaleString("en-GB")} files`];
  space.addRepository(shop, files);
  const edit = () => appendFileSync(join(space.root, shop, "greeting.txt"), "hello\n") ?? 0;
  const [scripted, commit] = inTurn(
    21,
    () => edit() + space.timed(shop, TRIPDECK, "trip", "trip-commit", "lead", "coding", "greeting", "Greet"),
    () => bareCommit(space, shop),
  );
  space.timed(
    shop,
    TRIPDECK,
    "loop",
    "init",
    "Greet.",
    "--dir",
    `loop-${files}`,
    "--max-iterations",
    String(ITERATIONS),
  );
  space.timed(".", "sync");
  space.timed(shop, TRIPDECK, "loop", "run", "--dir", `loop-${files}`);
  const loop = space.gaps();
  const [early, late] = [mean(loop.slice(0, 20)), mean(loop.slice(-20))];
  const tickets = [1, 2, 3, 4, 5].map((number) => {
    space.timed(".", "sync");
    const ends = space.timed(shop, TRIPDECK, ...TICKET, `T-${files + number}`, "Greet") - space.turnsTime();
    return { ends, gap: mean(space.gaps()), checkout: space.timed(shop, "sh", "-ec", ONE_CHECKOUT) };
  });
  /** @type {(figure: "ends" | "gap" | "checkout") => number} */
  const usual = (figure) => median(tickets.map((ticket) => ticket[figure]));
  const [ticket, ends, checkout] = [usual("gap"), usual("ends"), usual("checkout")];
  return [
    ratio(`Between a trip's turns, ${size}`, tripGap(space, shop), commit, 2),
    ratio(`Between a loop's turns, ${size}`, mean(loop), commit, 2),
    ratio(`The same at iteration ${ITERATIONS}, against the first ten`, late, early, 1.2),
    ratio(`Between a ticket's turns, ${size}`, ticket, commit, 2),
    ratio("Before its first turn and after its last, against adding and removing a worktree", ends, checkout),
    ratio(`trip-commit, ${size}`, scripted, commit, 1.5),
  ];
}

/**
 * @param {Workspace} space
 * @returns {Row[]}
 */
function trips(space) {
  space.addRepository("shop", 5000);
  let count = 0;
  const trip = () => space.timed("shop", TRIPDECK, "trip", "start", `trip-${++count}`, "Greet") - space.agentsTime();
  const script = () =>
    space.timed(
      "shop",
      "sh",
      "-ec",
      BY_SCRIPT.replace("$2", `$(git rev-list --count main..trip/trip-${count})`),
      "sh",
      `s${count}`,
    );
  const rows = [ratio("A whole trip less its agents, 5,000 files", ...inTurn(5, trip, script), 1.5)];

  space.addRepository("many", 1);
  const documents = space.shown("shop", "trip-1").path;
  for (const [from, to] of /** @type {const} */ ([
    [0, 1000],
    [1000, 10_000],
  ])) {
    for (let run = from; run < to; run++)
      cpSync(documents, join(space.root, `many/.workaholic/.trips/run-${run}`), { recursive: true });
    const paths = Array.from({ length: to }, (_, run) => [`run-${run}/plan.md`, `run-${run}/event-log.md`]).flat();
    space.timed(".", "sync");
    const times = inTurn(
      11,
      () => space.timed("many", TRIPDECK, "list", "--json"),
      () => space.timed("many/.workaholic/.trips", "cat", ...paths),
    );
    rows.push(ratio(`list --json, ${to.toLocaleString("en-GB")} runs`, ...times, 3));
  }
  return rows;
}

/**
 * @param {Workspace} space Its agents take two seconds, in which the checkouts for those beside the Constructor are made.
 * @returns {Row}
 */
function slowTrips(space) {
  space.addRepository("shop", 5000);
  const commit = median(Array.from({ length: 21 }, () => bareCommit(space, "shop")));
  return ratio("Between a trip's turns of two seconds, 5,000 files", tripGap(space, "shop"), commit, 2);
}

/**
 * @param {Workspace} space Its agents take two seconds.
 * @returns {Row[]}
 */
function lanes(space) {
  const repos = ["a", "b", "c", "d"];
  for (const repo of repos) space.addRepository(repo, 100);
  const one = space.timed(".", TRIPDECK, ...TICKET, "T-1", "Greet", "--lane", "a");
  const four = space.timed(".", TRIPDECK, ...TICKET, "T-2", "Greet", ...repos.flatMap((repo) => ["--lane", repo]));

  for (let trip = 0; trip < 50; trip++) space.timed("b", TRIPDECK, "trip", "ensure-worktree", `trip-${trip}`);
  // A `gh` that answers at once, since the target leaves its one call out.
  writeFileSync(join(space.env.HOME, "gh"), "#!/bin/sh\necho []\n", { mode: 0o755 });
  space.env.PATH = `${space.env.HOME}:${space.env.PATH}`;
  const listing = inTurn(
    21,
    () => space.timed("b", TRIPDECK, "trip", "list-trip-worktrees"),
    () => space.timed("b", "git", "worktree", "list"),
  );
  return [
    ratio("A ticket with four lanes, against one", four, one, 1.3),
    ratio("list-trip-worktrees over 50", ...listing, 3),
  ];
}

/**
 * Measures what the runner adds to each kind of run, the list, and the trip scripts.
 * @returns {Row[]}
 */
export function measureRunner() {
  const scratch = mkdtempSync(join(tmpdir(), "tripdeck-bench-"));
  try {
    const quick = new Workspace(join(scratch, "quick"), 0);
    const slow = new Workspace(join(scratch, "slow"), 2);
    return [...turns(quick, 5000), ...turns(quick, 50_000), ...trips(quick), slowTrips(slow), ...lanes(slow)];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
