import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { built } from "./paths.js";

export const ITERATIONS = 100;

/** The least that passes. It notes when it starts and ends, so that all between two turns is the runner's. */
const AGENT = String.raw`
echo "start $(date +%s%N)" >> "$CLOCK"
id=$(basename "$TRIPDECK_TURN" | cut -d. -f1); out=.tripdeck-outbox/$id
sleep "$PAUSE"
case $id in
  lead-*) echo "$id" >> greeting.txt; echo Built. > $out/report.md
    printf '~~~yaml\nslices:\n  - {id: all, writes: [greeting.txt]}\n~~~\n' > $out/plan.md ;;
  evaluate-${ITERATIONS}) echo "VERDICT: SHIP" > $out/verdict.md ;;
  evaluate-*) printf 'VERDICT: ITERATE\n## Criteria results\n- %s: FAIL\n' "$id" > $out/verdict.md
    case $TRIPDECK_RUN in fix-*) echo "VERDICT: SHIP" > $out/verdict.md ;; esac ;;
  draft-*) for kind in direction model design; do echo Planned. > $out/$kind.md; done ;;
  review-plan-*-*|review-code-*-*) for about in direction-v1 model-v1 design-v1 code; do
      printf '## %s\nDecision: Approve with observations\nConcern: Vague.\nProposal: Be exact.\n' $about
    done > $out/review.md; printf '## Coherence\nThey fit.\n' >> $out/review.md ;;
  implement-*) echo "$id" >> greeting.txt; echo Built. > $out/report.md ;;
  prepare-*|discover-*) echo Done. > $out/report.md ;;
  test-*-planner) echo "Result: Pass" > $out/test-report.md ;;
  plan-*) printf '## Requirements\n1. It greets.\n' > $out/ticket-plan.md ;;
  develop-*) echo "$id" >> greeting.txt; echo Built. > $out/report.md ;;
  review-*) echo "Verdict: Approve" > $out/ticket-report.md ;;
  release-*) echo Greets. > $out/report.md ;;
  *) echo "Verdict: Pass" > $out/ticket-report.md; mkdir $out/proofs; echo Seen. > $out/proofs/req-1-seen.txt ;;
esac
echo "end $(date +%s%N)" >> "$CLOCK"
`;

/** A throw-away home, and a workspace in it whose agent waits `pause` seconds. */
export class Workspace {
  /**
   * @param {string} root
   * @param {number} pause
   */
  constructor(root, pause) {
    this.root = root;
    /** The one folder that its programs can write outside their checkouts. */
    this.marks = `${root}.marks`;
    this.clock = join(this.marks, "clock");
    this.env = {
      PATH: process.env.PATH,
      HOME: `${root}.home`,
      CLOCK: this.clock,
      PAUSE: String(pause),
      TRIPDECK_TRUST: "1",
      // Or each run would notify whoever measures it.
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${root}.no-bus`,
    };
    this.config = `[agents.sh]\ncommand = ["sh", ${JSON.stringify(`${root}.sh`)}]\n[roles]\ndefault = "sh"\n[gates]\nrelease = "auto"\n`;
    const settings = join(this.env.HOME, ".config/tripdeck");
    for (const folder of [root, this.marks, settings]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(settings, "config.toml"), `[sandbox]\nwritable = [${JSON.stringify(this.marks)}]\n`);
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
   * @param {string} name
   * @returns {{ path: string }} What `show --json` says of a run.
   */
  shown(folder, name) {
    const options = { cwd: join(this.root, folder), env: this.env };
    return JSON.parse(execFileSync(built("tripdeck", "release"), ["show", name, "--json"], options).toString());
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
    this.timed(name, "sh", "-c", "git init -q -b main && sleep 1 && git add -A && git commit -qm Begin && sync");
  }

  /** @returns {number} The milliseconds from the first turn's start to the last one's end. */
  turnsTime() {
    const times = readFileSync(this.clock, "utf8")
      .trim()
      .split("\n")
      .map((mark) => Number(mark.split(" ")[1]) / 1e6);
    return Math.max(...times) - Math.min(...times);
  }

  /** @returns {number} The milliseconds in which at least one agent ran. Forgets them. */
  agentsTime() {
    return this.turnsTime() - this.gaps().reduce((sum, gap) => sum + gap, 0);
  }

  /** @returns {number[]} The milliseconds before each turn but the first in which no agent ran. Forgets them. */
  gaps() {
    const marks = readFileSync(this.clock, "utf8").trim().split("\n");
    rmSync(this.clock);
    let [running, idleSince] = [0, Number.NaN];
    const gaps = marks.flatMap((mark) => {
      const [what, nanoseconds] = mark.split(" ");
      const time = Number(nanoseconds) / 1e6;
      running += what === "start" ? 1 : -1;
      if (what === "end") idleSince = time;
      return what === "start" ? [running === 1 ? time - idleSince : 0] : [];
    });
    return gaps.slice(1);
  }
}
