import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inTurn, median, ratio } from "./figures.js";
import { built } from "./paths.js";
import { Workspace } from "./Workspace.js";

const TRIPDECK = built("tripdeck", "release");
const STARTS = 41;
const STAMP = 'date +%s%N >> "$CLOCK"';
const DOWNLOAD = 2 ** 30;

/** Sends that much for any request, and writes its port to a file. */
const SERVER = `
const block = Buffer.alloc(2 ** 20, 1);
require("http").createServer(async (_, out) => {
  out.writeHead(200, { "content-length": ${DOWNLOAD} });
  for (let sent = 0; sent < ${DOWNLOAD}; sent += block.length)
    if (!out.write(block)) await new Promise((go) => out.once("drain", go));
  out.end();
}).listen(0, "127.0.0.1", function () { require("fs").writeFileSync(process.argv[1], String(this.address().port)); });`;

/**
 * @param {Workspace} space
 * @returns {number} The median of the milliseconds from one stamp to the next. Forgets them.
 */
function betweenStamps(space) {
  const times = readFileSync(space.clock, "utf8").trim().split("\n").map(Number);
  rmSync(space.clock);
  return median(times.slice(1).map((time, index) => (time - (times[index] ?? 0)) / 1e6));
}

/**
 * A bubblewrap that limits only writes: the whole machine read-only, and a checkout, caches and temporary files open.
 * @param {Workspace} space
 * @returns {string[]}
 */
function limitingWrites(space) {
  const [shop, home] = [join(space.root, "shop"), space.env.HOME];
  const caches = [".cache", ".npm"].map((name) => join(home, name));
  for (const folder of caches) mkdirSync(folder, { recursive: true });
  const open = ["/tmp", "/var/tmp", ...caches, shop].flatMap((path) => ["--bind", path, path]);
  const closed = [space.root, join(shop, ".git")].flatMap((path) => ["--ro-bind", path, path]);
  const fixed = "--die-with-parent --unshare-pid --cap-drop ALL --ro-bind / / --dev /dev --proc /proc".split(" ");
  return ["bwrap", ...fixed, ...open, ...closed];
}

/**
 * @param {Workspace} space
 * @returns {import("./figures.js").Row}
 */
function starts(space) {
  const checks = Array.from({ length: STARTS }, (_, index) => `check-${index} = '${STAMP}'\n`);
  writeFileSync(join(space.root, "shop/tripdeck.toml"), `${space.config}[checks]\n${checks.join("")}`);
  let count = 0;
  const ours = () => {
    space.timed("shop", "sh", "-c", `echo ${count++} >> new.txt; git add new.txt; git commit -qm New`);
    space.timed("shop", "sh", "-c", '"$0" check --base HEAD^ --evidence; true', TRIPDECK);
    return betweenStamps(space);
  };
  const theirs = () => {
    const loop = `for start in $(seq ${STARTS}); do "$@" sh -c '${STAMP}'; done`;
    space.timed("shop", "sh", "-c", loop, "sh", ...limitingWrites(space));
    return betweenStamps(space);
  };
  space.timed("shop", "git", "commit", "-qam", "Checks");
  return ratio(
    "From one sandboxed check to the next, against a bubblewrap that limits only writes",
    ...inTurn(5, ours, theirs),
    2,
  );
}

/**
 * @param {Workspace} space
 * @returns {import("./figures.js").Row[]}
 */
function downloads(space) {
  const file = join(space.root, "port");
  const server = spawn(process.execPath, ["-e", SERVER, file], { stdio: "inherit" });
  try {
    space.timed(".", "sh", "-c", "until [ -s port ]; do sleep 0.1; done");
    const port = readFileSync(file, "utf8");
    writeFileSync(join(space.root, "shop/tripdeck.toml"), `${space.config}[sandbox]\nports = [${port}]\n`);
    space.timed("shop", TRIPDECK, "loop", "init", "Greet.", "--worktree");
    /** @type {(line: string, ...before: string[]) => number} */
    const seconds = (line, ...before) => {
      const [program = "", ...args] = [...before, "sh", "-c", line];
      return Number(execFileSync(program, args, { cwd: join(space.root, "shop"), env: space.env }).toString());
    };
    return Object.entries({ "to a file": join(space.marks, "download"), "thrown away": "/dev/null" }).map(
      ([use, target]) => {
        const curl = `curl -sS -o '${target}' -w '%{time_total}' http://127.0.0.1:${port}/`;
        // With a tunnel, as for HTTPS.
        const proxied = () => 1000 * seconds(`${curl} --noproxy '' --proxytunnel`, TRIPDECK, "shell", "loop", "--");
        return ratio(
          `A download of 1 GB through the proxy, ${use}`,
          ...inTurn(7, proxied, () => 1000 * seconds(curl)),
          1.3,
        );
      },
    );
  } finally {
    server.kill();
  }
}

/**
 * Measures what the sandbox adds to a start and to a download.
 * @returns {import("./figures.js").Row[]}
 */
export function measureSandbox() {
  const scratch = mkdtempSync(join(tmpdir(), "tripdeck-bench-"));
  try {
    const space = new Workspace(join(scratch, "space"), 0);
    space.addRepository("shop", 100);
    return [starts(space), ...downloads(space)];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
