import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { built } from "./paths.js";

const FILES = 5000;
const ITERATIONS = 100;

/** The least that passes. It notes when it starts and ends, so that all between two turns is the runner's. */
const AGENT = String.raw`
id=$(basename "$TRIPDECK_TURN"); id=$(echo "$id" | cut -d. -f1); out=.tripdeck-outbox/$id
echo "$id start $(date +%s%N)" >> "$CLOCK"
sleep "$PAUSE"
case $id in
  lead-*) echo "$id" >> greeting.txt; echo Built. > $out/report.md
    printf '~~~yaml\nslices:\n  - {id: all, writes: [greeting.txt]}\n~~~\n' > $out/plan.md ;;
  evaluate-${ITERATIONS}) echo "VERDICT: SHIP" > $out/verdict.md ;;
  evaluate-*) printf 'VERDICT: ITERATE\n## Criteria results\n- %s: FAIL\n' "$id" > $out/verdict.md ;;
  plan-*) printf '## Requirements\n1. It greets.\n' > $out/ticket-plan.md ;;
  develop-*) echo "$id" >> greeting.txt; echo Built. > $out/report.md ;;
  review-*) echo "Verdict: Approve" > $out/ticket-report.md ;;
  release-*) echo Greets. > $out/report.md ;;
  *) echo "Verdict: Pass" > $out/ticket-report.md; mkdir $out/proofs; echo Seen. > $out/proofs/req-1-seen.txt ;;
esac
echo "$id end $(date +%s%N)" >> "$CLOCK"
`;

/**
 * @param {number[]} values
 * @returns {number}
 */
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** A throw-away home, and a workspace in it whose agent waits `pause` seconds. */
class Workspace {
  /**
   * @param {string} root
   * @param {number} pause
   */
  constructor(root, pause) {
    this.root = root;
    this.clock = `${root}.clock`;
    this.env = { PATH: process.env.PATH, HOME: `${root}.home`, CLOCK: this.clock, PAUSE: String(pause) };
    this.config = `[agents.sh]\ncommand = ["sh", ${JSON.stringify(`${root}.sh`)}]\n[roles]\ndefault = "sh"\n[gates]\nrelease = "auto"\n`;
    for (const folder of [root, this.env.HOME]) mkdirSync(folder);
    writeFileSync(`${root}.sh`, AGENT);
    writeFileSync(
      join(this.env.HOME, ".gitconfig"),
      "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n",
    );
    writeFileSync(join(root, "tripdeck.toml"), this.config);
    this.timed(".", built("tripdeck", "release"), "ticket", "paths", "--init");
  }

  /**
   * @param {string} folder
   * @param {string} program
   * @param {string[]} args
   * @returns {number} How many milliseconds it took.
   */
  timed(folder, program, ...args) {
    const start = performance.now();
    execFileSync(program, args, {
      cwd: join(this.root, folder),
      env: this.env,
      stdio: ["ignore", "ignore", "inherit"],
    });
    return performance.now() - start;
  }

  /**
   * @param {string} name
   * @param {number} files
   * @returns {void}
   */
  addRepository(name, files) {
    for (let file = 0; file < files; file++) {
      const folder = join(this.root, name, `part-${file % 100}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `${file}.txt`), `File ${file}\n`.repeat(40));
    }
    writeFileSync(join(this.root, name, "tripdeck.toml"), this.config);
    // Git reads a file again for as long as it is as young as the index.
    this.timed(name, "sh", "-c", "git init -q -b main && sleep 1 && git add -A && git commit -qm Begin");
  }

  /** @returns {number[]} The milliseconds before each turn but the first in which no agent ran. Forgets them. */
  gaps() {
    const marks = readFileSync(this.clock, "utf8").trim().split("\n");
    rmSync(this.clock);
    let [running, idleSince] = [0, Number.NaN];
    const gaps = marks.flatMap((mark) => {
      const [, what, nanoseconds] = mark.split(" ");
      const time = Number(nanoseconds) / 1e6;
      running += what === "start" ? 1 : -1;
      if (what === "end") idleSince = time;
      return what === "start" ? [running === 1 ? time - idleSince : 0] : [];
    });
    return gaps.slice(1);
  }
}

/**
 * @param {string} measure
 * @param {number} value
 * @param {number} baseline
 * @param {number} target
 * @returns {object}
 */
function row(measure, value, baseline, target) {
  const result = `${(value / baseline).toFixed(2)}× (${value.toFixed(0)} ms against ${baseline.toFixed(0)} ms)`;
  return { measure, result, target: `${target}×`, met: value / baseline <= target };
}

/**
 * Measures what the runner adds to loops and tickets and what the trip scripts take, and prints one table.
 * @returns {void}
 */
export function measureRunner() {
  const [scratch, tripdeck] = [mkdtempSync(join(tmpdir(), "tripdeck-bench-")), built("tripdeck", "release")];
  const ticket = ["ticket", "start", "--kind", "feature"];
  try {
    const large = new Workspace(join(scratch, "large"), 0);
    large.addRepository("shop", FILES);
    const commit = mean(
      Array.from({ length: 20 }, () => {
        appendFileSync(join(large.root, "shop/greeting.txt"), "hello\n");
        return large.timed("shop", "git", "add", "-A") + large.timed("shop", "git", "commit", "-qm", "Greet");
      }),
    );
    const scripted = mean(
      Array.from({ length: 20 }, () => {
        appendFileSync(join(large.root, "shop/greeting.txt"), "hello\n");
        return large.timed("shop", tripdeck, "trip", "trip-commit", "lead", "coding", "greeting", "Greet");
      }),
    );
    large.timed("shop", tripdeck, "loop", "init", "Greet.", "--max-iterations", String(ITERATIONS));
    large.timed("shop", tripdeck, "loop", "run");
    const loop = large.gaps();
    large.timed("shop", tripdeck, ...ticket, "T-1", "Greet");
    const ticketTurn = mean(large.gaps());

    const slow = new Workspace(join(scratch, "slow"), 2);
    const repos = ["a", "b", "c", "d"];
    for (const repo of repos) slow.addRepository(repo, 100);
    const one = slow.timed(".", tripdeck, ...ticket, "T-1", "Greet", "--lane", "a");
    const four = slow.timed(".", tripdeck, ...ticket, "T-2", "Greet", ...repos.flatMap((repo) => ["--lane", repo]));

    for (let trip = 0; trip < 50; trip++) slow.timed("b", tripdeck, "trip", "ensure-worktree", `trip-${trip}`);
    // A `gh` that answers at once, since the target leaves its one call out.
    writeFileSync(join(slow.env.HOME, "gh"), "#!/bin/sh\necho []\n", { mode: 0o755 });
    slow.env.PATH = `${slow.env.HOME}:${slow.env.PATH}`;
    /** @type {(program: string, ...args: string[]) => number} */
    const listing = (program, ...args) => mean(Array.from({ length: 20 }, () => slow.timed("b", program, ...args)));
    const [ours, gits] = [listing(tripdeck, "trip", "list-trip-worktrees"), listing("git", "worktree", "list")];

    const [early, late] = [mean(loop.slice(0, 20)), mean(loop.slice(-20))];
    console.table([
      row("A loop's turn, against git add and commit", early, commit, 2),
      row(`The same up to iteration ${ITERATIONS}, against the first ten`, late, early, 1.2),
      row("A ticket's turn, against git add and commit", ticketTurn, commit, 2),
      row("A ticket with four lanes, against one", four, one, 1.3),
      row("trip-commit, against git add and commit", scripted, commit, 1.5),
      row("list-trip-worktrees over 50, against git worktree list", ours, gits, 3),
    ]);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
