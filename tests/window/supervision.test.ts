import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

// One trip, from comments on its plan to its merge and removal. Each test goes on from the one before.

const home = new Home();
const root = home.repository("shop", {
  "greeting.txt": "Welcome\n",
  "logo.bin": "\0",
  "package.json": JSON.stringify({ scripts: { test: "true" } }),
});
const worktree = home.worktree(root, "greet");
const trip = join(worktree, ".workaholic/.trips/greet");
const tripFile = (path: string): string => readFileSync(join(trip, path), "utf8");
const status = (): string => JSON.parse(home.tripdeck(root, "list", "--json")).runs[0].status;
const configuration = join(root, "tripdeck.toml");
let window: AppWindow;

beforeAll(async () => {
  writeFileSync(configuration, `# Agreed with the team.${readFileSync(configuration, "utf8")}`);
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("settings refuse a bad value, and keep the file's comment when saved", async () => {
  const before = readFileSync(configuration, "utf8");
  await window.press("Settings");
  await window.type("[name=turn_timeout]", "soon");
  await window.press("Save");
  await window.sees("soon", "[role=alert]");
  expect(readFileSync(configuration, "utf8")).toBe(before);

  await window.type("[name=turn_timeout]", "10m");
  await window.click("[name=ask_plan]");
  await window.press("Save");
  await window.sees("Saved.");
  const after = readFileSync(configuration, "utf8");
  expect(after.startsWith(before.trimEnd())).toBe(true);
  expect(after).toContain('turn_timeout = "10m"');
  expect(after).toContain('plan = "ask"');
  home.git(root, "commit", "--quiet", "--all", "--message=Ask first");
});

test("a note waits for the running turns, and is then written into the trip", async () => {
  writeFileSync(home.hold, "");
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader", "--detach");
  await window.press("greet");
  await window.sees("Waiting for");
  await window.command("Note to the next turn");
  await window.type("[role=dialog] textarea", "Keep it short.");
  await window.press("Send note");
  await window.sees("Keep it short.", ".pending");
  rmSync(home.hold);
  await window.sees("The plan waits for your approval");
  expect(tripFile("reviews/note-1-person.md")).toContain("Keep it short.");
});

test("a comment on a passage of the design brings a new version of the design alone", async () => {
  await window.tab("artifacts");
  await window.select("[data-kind=design] .markdown", "greet the reader");
  await window.click(".passage-button");
  await window.type("[name=comment]", "Be polite about it.");
  await window.press("Add comment");
  await window.press("Send 1 comment");
  await window.sees("politely", "[data-kind=design]");
  await window.sees("The plan waits for your approval");
  expect(tripFile("designs/design-v2.md")).toContain("politely");
  expect(tripFile("reviews/round-2-person.md")).toMatch(/## design-v1.*greet the reader.*Be polite about it/s);
  expect(readdirSync(join(trip, "models"))).toEqual(["model-v1.md"]);

  await window.sees(/Answered.*Be polite about it.*Done as you ask/s, ".conversation");
  await window.press("Resolve");
  await window.press("What changed?");
  await window.sees("Be polite about it.", ".reasons");
});

test("the user votes a rollback through, and the plan is drafted again", async () => {
  await window.press("Approve plan");
  await window.reaches("Done");
  await window.tab("rollbacks");
  await window.press("Propose a rollback");
  await window.type("[role=dialog] textarea", "A file is the wrong place.");
  await window.press("Propose rollback");
  await window.sees("A rollback waits for your vote");
  await window.sees("design-v2", ".replanned");
  await window.sees(
    /Spent so far\s+at least \$\d.*Planning again: at least \$\d.*Building again.*greeting\.txt/s,
    ".stakes",
  );
  await window.type("[name=reason]", "I still think so.");
  await window.press("Support");
  await window.sees("These were planned again", ".rollback");
  await window.sees("The plan waits for your approval");
  expect(tripFile("rollbacks/reviews/rollback-v1-person.md")).toContain("I still think so.");
  expect(home.git(worktree, "log", "--oneline", "--", join(trip, "rollbacks/reviews/rollback-v1-person.md"))).not.toBe(
    "",
  );
  expect(existsSync(join(trip, "designs/design-v3.md"))).toBe(true);
  await window.press("Approve plan");
  await window.reaches("Done");
});

test("the keys go through the files; a binary one says so, and a mark is kept", async () => {
  await window.tab("changes");
  await window.sees("Hello", ".diff");
  await window.keys("v");
  await window.sees("This is a binary file", ".file-page[data-current=true]");
  await window.tab("overview");
  await window.tab("changes");
  await window.sees("1 of 2 files seen");
  await window.sees(/Passed.*Approved.*Passed/s, ".verdicts");
});

test("a change requested on a line is made, and is all that is new since the last review", async () => {
  await window.click("[aria-label='Show the lines of greeting.txt']");
  await window.click("[data-line='2']");
  await window.type("[name=comment]", "Say it once more.");
  await window.press("Add comment");
  await window.press("Request changes (1)");
  await window.press("Send request");
  await window.dialogCloses();
  await expect.poll(() => home.git(root, "show", "trip/greet:greeting.txt")).toBe(`Welcome\n${"Hello\n".repeat(3)}`);
  expect(tripFile("reviews/code-1-person.md")).toMatch(/`greeting.txt:2`.*Hello.*Say it once more/s);
  await expect.poll(status).toBe("done");
  await window.sees(/Say it once more.*Done as you ask/s, ".diff .conversation");

  await window.press("Resolve");
  await window.pick("[name=scope]", "since-look");
  await window.sees("0 of 1 file seen");
  await expect.poll(() => window.text(".diff code[data-kind=added]")).toBe("Hello");

  await window.tab("reviews");
  await window.press("Your code review 1");
  await window.press("greeting.txt:2");
  await window.sees("Hello", ".diff-line[data-selected=new]");
});

test("a conflict changes nothing, and can be sent to the Constructor", async () => {
  writeFileSync(join(root, "greeting.txt"), "Welcome\nGood day\n");
  home.git(root, "commit", "--quiet", "--all", "--message=Greet otherwise");
  const head = home.git(root, "rev-parse", "main");
  await window.sees("conflicts", "nav");
  await window.sees("It conflicts with main in greeting.txt", ".banner");
  await window.press("Merge");
  await window.press("Merge commit");
  await window.sees("With main, in greeting.txt", ".checklist");
  expect(home.git(root, "rev-parse", "main")).toBe(head);
  expect(home.git(root, "status", "--porcelain")).toBe("");

  await window.press("Send the conflict");
  await window.dialogCloses();
  await expect.poll(() => home.git(root, "show", "trip/greet:greeting.txt")).toContain("Good day");
  await expect.poll(status).toBe("done");
});

test("a merge brings the code into the user's branch", async () => {
  await window.sees("ready to merge", "nav");
  await window.press("Merge");
  await window.sees("Greet the reader", ".proposal");
  await window.press("Merge commit");
  await window.click("[role=dialog] [type=submit]:enabled");
  await window.sees("Merged into main", ".banner");
  await window.sees("Finished", "nav");
  expect(readFileSync(join(root, "greeting.txt"), "utf8")).toBe(home.git(root, "show", "trip/greet:greeting.txt"));
  expect(home.git(root, "rev-parse", "main^2")).toBe(home.git(root, "rev-parse", "trip/greet"));
});

test("a removal names uncommitted work and saves it, and a restore brings it back", async () => {
  writeFileSync(join(worktree, "idea.txt"), "Wave, too.\n");
  await window.command("Worktrees");
  await window.sees("1 uncommitted file", ".worktree");
  await window.press("Remove");
  await window.sees("idea.txt", "[role=dialog]");
  await window.press("Remove worktree");
  await window.sees("not on disk", ".worktree");
  await window.sees("removed", "nav");
  expect(existsSync(worktree)).toBe(false);

  await window.press("Restore");
  await window.sees("1 uncommitted file", ".worktree");
  expect(readFileSync(join(worktree, "idea.txt"), "utf8")).toBe("Wave, too.\n");
});
