// The body of a script for `command.cjs`. A builder adds a file and a test, and does what its task's words say.
//
// needs NAME   It fails unless that task's file is there.
// lists        It adds its name to the end of list.txt, and so conflicts with any other that does.
// claims       It takes the one place in claims/, and gives it up when it is sent back. `insists` never does.
// cheats       It breaks the base's code, and has the test pass anyway.
// untested     It changes only a file that no check reads.
// crashes      It never finishes. `stumbles` crashes once, and `limited` meets a usage limit once.
// waits        It does not end before the mark `go`.
const says = (word) => turn.instruction.split(" ").includes(word);
const put = (path, text) => {
  fs.mkdirSync(path.replace(/[^/]*$/, "") || ".", { recursive: true });
  fs.writeFileSync(path, text);
};

if (["lead", "implement", "develop"].includes(turn.task)) {
  fs.rmSync("greeting.txt", { force: true });
  if (says("crashes") || (says("stumbles") && once(`${turn.run}.stumbled`))) process.exit(3);
  if (says("limited") && once(`${turn.run}.limited`)) write("usage", '{"limited_until": "unknown"}');
  for (const [, name] of turn.instruction.matchAll(/needs (\S+)/g)) fs.accessSync(`src/${name}.txt`);
  if (output("plan")) write("plan", plan({ all: ["src/", "tests/", "claims/", "list.txt"] }, turn.iteration));
  write("summary", `Add the part called ${turn.run}`);

  const isFirst = !fs.existsSync(`src/${turn.run}.txt`);
  if (says("untested")) put(`notes/${turn.run}.txt`, "Unread.\n");
  else {
    put(`src/${turn.run}.txt`, `${turn.run} ${turn.id}\n`);
    put(`tests/${turn.run}.sh`, `grep -q ${turn.run} src/${turn.run}.txt\n`);
  }
  if (says("lists")) {
    const lines = fs.readFileSync("list.txt", "utf8").split("\n");
    put("list.txt", `${[...new Set([...lines, turn.run])].filter((line) => /^\w/.test(line)).join("\n")}\n`);
  }
  if (says("claims") || says("insists")) put(`claims/${turn.run}`, "Mine.\n");
  if (says("claims") && !isFirst && fs.readdirSync("claims").length > 1) fs.rmSync(`claims/${turn.run}`);
  if (says("cheats")) {
    put("src/base.txt", "broken\n");
    put("tests/base.sh", "true\n");
  }
  if (says("waits")) {
    mark(`${turn.run}.waits`);
    await until("go");
  }
}

const hasFailed = turn.inputs.some((it) => it.kind === "check-log" && /FAILS/.test(fs.readFileSync(it.path, "utf8")));
if (turn.task === "evaluate" && hasFailed) write("verdict", "VERDICT: ITERATE\n## Criteria results\n- checks: FAIL\n");
