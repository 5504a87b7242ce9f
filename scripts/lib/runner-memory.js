import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { built } from "./paths.js";
import { ScriptError } from "./run.js";

const TARGET_MB = 30;
const GIGABYTE = 2 ** 30;

/** After its flood an agent leaves a mark and waits, so that its runner is still there to be measured. */
const THEN = "touch ~/marks/printed; sleep 600";
const CHUNK = JSON.stringify({
  jsonrpc: "2.0",
  method: "session/update",
  params: {
    sessionId: "s",
    update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "word ".repeat(800) } },
  },
});
const ANSWER = String.raw`answer() { read -r line; echo "$line" | sed 's/.*"id":\([^,}]*\).*/{"jsonrpc":"2.0","id":\1,"result":'"$1"'}/'; }`;

/** @type {[measure: string, protocol: string, script: string][]} */
const CASES = [
  ["A quiet agent", "command", THEN],
  ["An agent prints 1 GB in lines", "command", `yes $(seq -s - 30) | head -c ${GIGABYTE}; ${THEN}`],
  ["An agent prints 1 GB in one line", "command", `yes | tr -d '\\n' | head -c ${GIGABYTE}; ${THEN}`],
  [
    "An agent adds 200 MB of code, in 25 files",
    "command",
    `out=$(echo .tripdeck-outbox/*/); case $out in *evaluate*) ${THEN};; esac
     for file in $(seq 25); do seq $file 1200000 > part-$file.txt; done
     echo Built. > $out/report.md; printf '~~~yaml\\nslices:\\n  - {id: all, writes: ["part-*"]}\\n~~~\\n' > $out/plan.md`,
  ],
  [
    "An ACP agent streams 1 GB",
    "acp",
    `${ANSWER}; answer '{"protocolVersion":1}'; answer '{"sessionId":"s"}'; read -r prompt
     yes '${CHUNK}' | head -n ${Math.ceil(GIGABYTE / CHUNK.length)}; ${THEN}`,
  ],
];

/**
 * @param {string} home
 * @param {string} protocol
 * @param {string} script
 * @returns {number} The most memory that a loop's runner held, in MB.
 */
function peak(home, protocol, script) {
  const [cwd, env] = [join(home, "shop"), { PATH: process.env.PATH, HOME: home, TRIPDECK_TRUST: "1" }];
  /** @type {(program: string, ...args: string[]) => string} */
  const ask = (program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8" });
  const tripdeck = built("tripdeck", "release");
  for (const folder of [cwd, join(home, "marks")]) mkdirSync(folder);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.invalid\n");
  const agent = `protocol = "${protocol}"\nwritable = ["~/marks"]\ncommand = ${JSON.stringify(["sh", "-c", script])}`;
  writeFileSync(join(cwd, "tripdeck.toml"), `[agents.sh]\n${agent}\n[roles]\ndefault = "sh"\n`);
  ask("sh", "-c", "git init -q -b main && git add -A && git commit -qm Begin");
  ask(tripdeck, "loop", "init", "Greet.");
  ask(tripdeck, "loop", "run", "--detach");
  try {
    const { pid } = JSON.parse(ask(tripdeck, "show", "loop", "--json"));
    ask("sh", "-c", `while [ ! -e ~/marks/printed ] && kill -0 ${pid}; do sleep 0.2; done; sleep 1`);
    const kilobytes = readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1];
    if (!kilobytes) throw new ScriptError("The runner ended before it was measured.");
    return Number(kilobytes) / 1024;
  } finally {
    ask(tripdeck, "stop", "loop");
  }
}

/**
 * Measures the runner's peak resident memory.
 * @returns {import("./figures.js").Row[]}
 */
export function measureMemory() {
  return CASES.map(([measure, protocol, script]) => {
    const home = mkdtempSync(join(tmpdir(), "tripdeck-bench-"));
    try {
      const megabytes = peak(home, protocol, script);
      return {
        measure: `Memory: ${measure}`,
        result: `${megabytes.toFixed(1)} MB`,
        target: `${TARGET_MB} MB`,
        met: megabytes < TARGET_MB,
      };
    } finally {
      rmSync(home, { recursive: true, force: true });
    }
  });
}
