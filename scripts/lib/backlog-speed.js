import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, ratio } from "./figures.js";
import { built } from "./paths.js";
import { Workspace } from "./Workspace.js";

const PARALLEL = 5;
const TURN_SECONDS = 5;
const CHECK_SECONDS = 0.5;

/** Each task adds a line to a file of its own, and a test for that. */
const AGENT = `
echo "start $(date +%s%N)" >> "$CLOCK"
id=$(basename "$TRIPDECK_TURN" | cut -d. -f1); out=.tripdeck-outbox/$id
sleep "$PAUSE"
case $id in
  lead-*) echo Built. > $out/report.md
    echo "$TRIPDECK_RUN" > "src/$TRIPDECK_RUN.txt"
    echo "$TRIPDECK_RUN" > "tests/$TRIPDECK_RUN.txt" ;;
  *) echo "VERDICT: SHIP" > $out/verdict.md ;;
esac
`;

const CHECK = 'cd tests; for name in *; do read line < ../src/$name && [ "$line.txt" = $name ] || exit 1; done';

/**
 * A repository in which each test names a file that must be there.
 * @param {string} root
 * @param {number} turn Seconds.
 * @param {number} check Seconds.
 * @returns {Workspace}
 */
function prepare(root, turn, check) {
  const space = new Workspace(root, turn);
  writeFileSync(`${root}.sh`, AGENT);
  space.config += `[checks]\ntest = 'sleep ${check} && ${CHECK}'\n`;
  space.addRepository("shop", 100);
  space.timed(
    "shop",
    "sh",
    "-c",
    "mkdir src tests && echo first | tee src/first.txt tests/first.txt && git add -A && git commit -qm Test",
  );
  return space;
}

/**
 * @param {Workspace} space
 * @param {string[]} args
 * @returns {number} How many milliseconds it took.
 */
const backlog = (space, ...args) => space.timed("shop", built("tripdeck", "release"), "backlog", ...args);

/**
 * Adds tasks that merge by themselves.
 * @param {Workspace} space
 * @param {string[]} items
 * @returns {void}
 */
function add(space, items) {
  writeFileSync(join(space.root, "list.md"), items.map((item, index) => `${index + 1}. ${item}\n`).join(""));
  backlog(space, "import", "../list.md", "--merge");
}

/**
 * Runs the backlog to its end, and fails unless every task has landed.
 * @param {Workspace} space
 * @param {number} count
 * @returns {number} How many milliseconds it took.
 */
function drain(space, count) {
  const time = backlog(space, "run", "--parallel", String(PARALLEL));
  space.timed("shop", "sh", "-c", `test "$(git ls-files 'src/part-*' | wc -l)" = ${count}`);
  return time;
}

/**
 * @param {number} count
 * @returns {string[]}
 */
const parts = (count) => Array.from({ length: count }, (_, index) => `Part ${index + 1}`);

/**
 * @param {string} root
 * @returns {import("./figures.js").Row}
 */
function measureSchedule(root) {
  const count = 50;
  const space = prepare(root, TURN_SECONDS, CHECK_SECONDS);
  add(space, parts(count));
  // Two turns and one check for each task, and then the last five merges are checked one by one.
  const ideal = (count / PARALLEL) * (2 * TURN_SECONDS + CHECK_SECONDS) + PARALLEL * CHECK_SECONDS;
  return ratio(
    `${count} tasks, ${PARALLEL} at once, against the ideal schedule`,
    drain(space, count),
    ideal * 1000,
    1.2,
  );
}

/**
 * @param {string} root
 * @param {number} count
 * @returns {Record<string, number>} Milliseconds, by what was measured.
 */
function measureSize(root, count) {
  const space = prepare(root, 0, 0);
  // Every other task comes after the one twenty places before it.
  add(
    space,
    parts(count).map((part, index) => (index >= 20 && index % 2 ? `${part} (after ${index - 19})` : part)),
  );
  const list = () => median(Array.from({ length: 5 }, () => backlog(space, "list", "--json")));
  const before = list();
  const began = Date.now();
  const whole = drain(space, count);
  const [, nanoseconds] = readFileSync(space.clock, "utf8").split(/\s/);
  return {
    "`backlog list` before any has started": before,
    "To the first turn": Number(nanoseconds) / 1e6 - began,
    "Until all are merged": whole,
    "`backlog list` when all are merged": list(),
  };
}

/** @returns {import("./figures.js").Row[]} */
export function measureBacklog() {
  const scratch = mkdtempSync(join(tmpdir(), "tripdeck-bench-"));
  try {
    const schedule = measureSchedule(join(scratch, "schedule"));
    const small = measureSize(join(scratch, "small"), 100);
    const large = measureSize(join(scratch, "large"), 1000);
    const growth = Object.entries(large).map(([what, time]) =>
      ratio(`${what}, 1,000 tasks against 100`, time, small[what] ?? Number.NaN, 10),
    );
    return [schedule, ...growth];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
