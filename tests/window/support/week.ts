import { readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, vi } from "vitest";
import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";

const SERVER = `require("net").createServer((client) => client.end(require("fs").readFileSync("greeting.txt")))
  .listen(process.env.PORT, "127.0.0.1", () => console.log("Listening on " + process.env.PORT));`;

const answerOf = (port: number): Promise<string> => text(connect(port, "127.0.0.1"));

/** Call this before the window opens, so that it has `gh` and a terminal that tells its variables. */
export function weekRepository(home: Home): string {
  const root = home.repository("bakery", { "server.cjs": SERVER });
  home.write(
    "bakery/tripdeck.toml",
    `${readFileSync(join(root, "tripdeck.toml"), "utf8")}\n[worktree]\nrun = "node server.cjs"\n`,
  );
  home.git(root, "commit", "--quiet", "--all", "--message=Say how it starts");
  home.remote(root);
  home.env.TERMINAL = home.executable("bin/terminal", 'echo "$PORT $PWD" > "$HOME/terminal.log"');
  return root;
}

export interface Week {
  window: AppWindow;
  home: Home;
  root: string;
  /** Called at each view that is worth a look. */
  visit(view: string): Promise<void>;
}

const RUN = "unclear-greeting";

/** One trip's life among people, in steps that each build on the last. */
export const WEEK: Record<string, (week: Week) => Promise<void>> = {
  async "a pasted picture reaches the team, whose questions wait for the user"({ window, home, root, visit }) {
    await window.openRepository(root);
    await window.keys("n");
    await window.sees("From 11 turns", "[role=dialog]");
    await window.type("[name=instruction]", "Unclear greeting");
    await window.paste("sketch.png", "a sketch");
    await window.sees("sketch.png", ".material");
    await visit("attachments");
    await window.press("Start trip");
    await window.sees("Should it greet in Welsh", ".banner");
    expect(readFileSync(join(root, `.git/tripdeck/runs/${RUN}/given/sketch.png`), "utf8")).toBe("a sketch");
    await visit("questions");
    await window.press("Answer");
    await window.type("[role=dialog] textarea", "Only in English.");
    await visit("answer");
    home.write(home.hold, "");
    await window.press("Send answers");
    await window.sees("Only in English.", "main");
  },

  async "a turn is cancelled and repeated with a note"({ window, home, visit }) {
    await window.tab("overview");
    await window.click(".bar[data-state=running]");
    await window.press("Repeat");
    await window.type("[name=note]", "Keep it short.");
    await visit("redo");
    await window.press("Repeat the turn");
    await window.dialogCloses();
    rmSync(home.hold);
    await window.reaches("Done");
    await window.tab("activity");
    await window.press("Event");
    await window.type("[aria-label='Filter by text']", "withdrawn");
    await window.sees("Keep it short.", "main");
  },

  async "the test's screenshot shows beside its report"({ window, visit }) {
    await window.tab("overview");
    await window.click(".evidence li:last-child button");
    await window.browser.$(".screenshots img").waitForExist();
    await visit("screenshots");
    await window.dismissDialog();
  },

  async "Try it starts the product on the port that a terminal gets too, and Stop ends it"({
    window,
    home,
    root,
    visit,
  }) {
    await window.press("Try it");
    await window.sees(/Listening on \d+/, ".tryout");
    const port = Number(/localhost:(\d+)/.exec(await window.text(".tryout header"))?.[1]);
    expect(await answerOf(port)).toBe("Hello\n");
    await visit("try-it");
    await window.command("Open in a terminal");
    await vi.waitFor(
      () => expect(readFileSync(join(home.path, "terminal.log"), "utf8")).toBe(`${port} ${home.worktree(root, RUN)}\n`),
      60_000,
    );
    await window.press("Stop");
    await window.seesNo(".tryout");
    await vi.waitFor(() => expect(answerOf(port)).rejects.toThrow("ECONNREFUSED"), 60_000);
  },

  async "Take over hands the worktree over, and Hand back commits the edits as the user's"({
    window,
    home,
    root,
    visit,
  }) {
    await window.more("Take over the worktree");
    await window.sees("You have the worktree", ".banner");
    home.write(join(home.worktree(root, RUN), "greeting.txt"), "Hello by hand\n");
    home.write(join(home.worktree(root, RUN), "idea.txt"), "Wave, too.\n");
    await visit("taken-over");
    await window.press("Merge");
    await window.sees("without a new review", "[role=dialog]");
    await window.sees(/Evidence\s+None for the code as it is now/, ".checklist");
    await window.sees("idea.txt", ".what-lands");
    expect(await window.text("[role=dialog]")).not.toContain("Evidence: proved");
    await visit("waive");
    await window.dismissDialog();
    await window.press("Hand back");
    await window.reaches("Done");
    expect(home.git(root, "log", "-1", "--format=%s", `trip/${RUN}`, "--", "greeting.txt")).toMatch(/^\[Person\]/);
  },

  async "Rewind takes those edits back"({ window, home, root, visit }) {
    await window.more("Rewind the code");
    await window.browser.$("[name=step] option").waitForExist();
    await visit("rewind");
    await window.press("Rewind");
    await window.sees("refs/tripdeck/rewound", ".news");
    await window.reaches("Done");
    expect(home.git(root, "show", `trip/${RUN}:greeting.txt`)).toBe("Hello\n");
  },

  async "Update takes in a base that has moved, and the review holds"({ window, home, root, visit }) {
    home.write("bakery/news.txt", "Fresh bread\n");
    home.git(root, "add", "news.txt");
    home.git(root, "commit", "--quiet", "--message=Add the news");
    await window.more("Update from the base");
    await window.sees("is being updated from main", ".news");
    await window.reaches("Done");
    await window.tab("activity");
    await window.press("Event");
    await window.type("[aria-label='Filter by text']", "base-merged");
    await window.sees("its reviews and tests are still valid", "main");
    await visit("updated");
    expect(home.git(root, "show", `trip/${RUN}:news.txt`)).toBe("Fresh bread\n");
    await window.command("Update all");
    await window.sees(/(is|runs are) up to date/, ".news");
  },

  async "the code alone is proposed, and a comment comes back to its line and goes out again"({
    window,
    home,
    root,
    visit,
  }) {
    const url = "https://example.invalid/team/bakery/pull/1#discussion_r1";
    const comments = [{ author: { login: "reviewer" }, body: "Say it <b>twice</b>.", url }];
    const thread = { isResolved: false, path: "greeting.txt", line: 1, startLine: null, diffSide: "RIGHT", comments };
    home.write("host.json", JSON.stringify({ threads: [thread] }));
    home.git(root, "push", "--quiet", "origin", "main");
    await window.command("Open a pull request");
    await window.type("[name=branch]", "feature/greeting");
    await window.press("Edit message");
    await window.type("[name=message]", "feat: greet");
    await visit("code-only");
    await window.press("Open pull request");
    await window.sees("comments", "nav");
    await window.tab("changes");
    await window.sees("Say it <b>twice</b>.", ".file-page .colleagues");
    await visit("comment-on-line");
    await window.press("Comments");
    await window.sees("greeting.txt:1", "[role=dialog]");
    await visit("comments");
    await window.press("Follow up on 1");
    await window.sees("It has a pull request", ".banner");
    const remote = join(home.path, "remote.git");
    expect(home.git(remote, "log", "--reverse", "--format=%s", "main..feature/greeting")).toMatch(
      /^feat: greet\n.+\n$/,
    );

    home.write("host.json", JSON.stringify({ state: "MERGED", mergeCommit: { oid: "5".repeat(40) } }));
    await window.press("Comments");
    await window.dismissDialog();
    await window.sees("Remove worktree", ".banner");
  },

  async "a quick fix says what it has built"({ window, visit }) {
    await window.keys("n");
    await window.press("Quick fix");
    await window.sees("From 2 turns", "[role=dialog]");
    await window.type("[name=instruction]", "Say hello");
    await visit("quick-fix");
    await window.press("Start fix");
    await window.sees("fix-say-hello", ".run-header");
    await window.reaches("Done");
    await window.tab("result");
    await window.sees(/Say hello.*You asked/s, ".built");
    await visit("quick-fix-done");
  },

  async "the user's own settings go into their own file"({ window, home, visit }) {
    await window.click("[aria-label='Settings and worktrees of bakery']");
    await window.press("Mine");
    await window.type("[name=writable]", "~/notes");
    await visit("own-settings");
    const saves = async (text: string): Promise<void> => {
      await window.press("Save");
      await window.sees("Saved", ".settings-standing");
      expect(readFileSync(join(home.path, ".config/tripdeck/config.toml"), "utf8")).toBe(text);
    };
    const writable = '[sandbox]\nwritable = ["~/notes"]\n';
    await saves(writable);
    await window.press("Always on");
    await saves(`${writable}enabled = true\n`);
    await window.press("As the team has it");
    await saves(writable);
  },
};
