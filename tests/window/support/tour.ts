import type { AppWindow } from "./AppWindow";
import { corpusRepository, mailboxRepository } from "./corpus";
import type { Home } from "./Home";

export type Visit = (view: string) => Promise<void>;

const MANIFEST = JSON.stringify({ scripts: { test: "node --test", lint: "biome check" } });

/** Shows each view of the run that is open. */
export async function tourRun(window: AppWindow, visit: Visit): Promise<void> {
  await window.tab("overview");
  await window.sees("Timeline");
  await visit("overview");

  await window.tab("result");
  await window.sees("fails on the base's code with the new tests");
  await visit("result");

  await window.tab("artifacts");
  await window.sees("Direction", ".artifact");
  await visit("artifacts");
  await window.press("History");
  await window.sees("model-v1", ".lineage");
  await visit("history");
  await window.press("What changed?");
  await window.sees("added", ".difference");
  await visit("compare");

  await window.tab("reviews");
  await visit("code-review");
  await window.press("Round 1");
  await window.sees("Proposal", ".concern");
  await visit("reviews");
  await window.press("Whole review");
  await window.sees("Concern", "[role=dialog]");
  await visit("document");
  await window.dismissDialog();

  await window.tab("changes");
  await window.browser.$(".diff-line").waitForExist();
  await window.click(".tree-row[title='tip.sh']");
  await window.browser.$(".diff-line .hljs-keyword").waitForExist();
  await window.press("Split");
  await visit("split");
  await window.press("Unified");
  await window.click("[data-path='tip.sh'] button.line-number[data-kind=added]");
  await window.type("[name=comment]", "Say in the usage line that this option exists.");
  await visit("line-comment");
  await window.press("Add comment");
  await visit("changes");
  await window.press("Request changes");
  await window.sees("Not sent", "[role=dialog]");
  await visit("request-changes");
  await window.dismissDialog();
  await window.press("Merge");
  await window.browser.$(".proposal").waitForExist();
  await visit("merge");
  await window.dismissDialog();
  await window.command("Keys");
  await window.sees("Mark seen", "[role=dialog]");
  await visit("keys");
  await window.dismissDialog();
  await window.command("Discard the run");
  await window.sees("branch", "[role=dialog]");
  await visit("discard");
  await window.dismissDialog();

  await window.tab("rollbacks");
  await window.sees("of 3", ".rollback");
  await visit("rollbacks");

  await window.tab("activity");
  await window.sees("Planner", ".event");
  await visit("events");
  await window.tab("overview");
  // A short turn's bar can lie under the next one.
  await window.click(".bar:last-child");
  await window.browser.$(".transcript-line").waitForExist();
  await visit("turns");

  await window.keys(["Control", "k"]);
  await window.sees("New run", "[role=dialog]");
  await visit("palette");
  await window.dismissDialog();
}

/** Opens a repository and takes a trip to the plan's gate, showing each view on the way. */
export async function tourNewTrip(window: AppWindow, home: Home, visit: Visit): Promise<void> {
  await window.click("button[aria-label^='Open a repository']");
  await window.type(
    "[role=dialog] [name=path]",
    home.repository("shop", { "package.json": MANIFEST, "logo.bin": "\0" }),
  );
  await visit("open-repository");
  await window.press("Open");
  await window.sees("Start a run in shop");

  await window.press("New run");
  await window.type("[name=instruction]", "Greet the reader");
  for (const kind of ["Loop", "Ticket"]) {
    await window.press(kind);
    await visit(`new-${kind.toLowerCase()}`);
  }
  await window.press("Trip");
  await window.click("[name=ask-plan]");
  await visit("new-run");
  await window.press("Start trip");
  await window.sees("The plan waits for your approval");
  await visit("plan-gate");
  await window.tab("artifacts");
  await window.select("[data-kind=design] .markdown", "from a file");
  await window.click(".passage-button");
  await window.type("[name=comment]", "Which file, and who edits it?");
  await visit("passage-comment");
  await window.press("Approve plan");
  await window.sees("You have not sent 1 comment", "[role=dialog]");
  await visit("approve-unsent");
  await window.press("Go to the comments");
  await window.press("Delete");
  await window.tab("rollbacks");
  await window.sees("No rollback has been proposed");
  await visit("no-rollbacks");

  await window.press("Approve plan");
  await window.reaches("Done");
  await window.press("Propose a rollback");
  await window.type("[role=dialog] textarea", "The greeting belongs in the program, not in a file.");
  await visit("request");
  await window.press("Propose rollback");
  await window.sees("A rollback waits for your vote");
  await window.tab("rollbacks");
  await window.sees("If it passes");
  await visit("vote");

  await window.click("button[aria-label='Settings and worktrees of shop']");
  await window.sees("Check with", ".suggestion");
  await visit("settings");
  await window.tab("worktrees");
  await window.sees("ahead of main", ".worktree");
  await visit("worktrees");
  await window.press("Remove");
  await window.sees("Everything in it is committed", "[role=dialog]");
  await visit("remove");
  await window.dismissDialog();
}

/** Installs a first-party plugin in the repository that is open. */
export async function tourPlugins(window: AppWindow, visit: Visit): Promise<void> {
  await window.press("Plugins");
  await window.press("change-budget");
  await window.click(".plugin-page > header [data-variant=primary]");
  await window.sees("SHA-256", ".plugin-consent");
  await visit("plugin-consent");
  await window.press("Agree and install");
  await window.type("[name=files]", "1");
  await window.press("Try");
  await window.sees("Would ask you", ".trial");
  await visit("plugins");

  await window.click("[aria-label='Remove from this machine']");
  await window.sees("Remove plugin", "[role=dialog]");
  await visit("remove-plugin");
  await window.dismissDialog();
  await window.press("Add a plugin");
  await window.sees("SHA-256", "[role=dialog]");
  await visit("add-plugin");
  await window.dismissDialog();
}

export async function tourLoop(window: AppWindow, visit: Visit): Promise<void> {
  await window.command("Rehearse a loop");
  await window.sees("Your check", ".human-check");
  await visit("loop");
  await window.tab("overview");
  await visit("loop-overview");
}

export async function tourTicket(window: AppWindow, visit: Visit): Promise<void> {
  await window.command("Rehearse a ticket");
  await window.sees("The release waits for you", ".banner");
  await window.tab("ticket");
  await window.sees(/\w/, ".proof pre");
  await visit("ticket");
  await window.click(".lanes [aria-label*='Request changes']");
  await visit("handoff");
  await window.tab("overview");
  await visit("ticket-overview");
}

/** Shows the long documents of a real trip and a real loop, which other tools wrote. */
export async function tourCorpus(window: AppWindow, home: Home, visit: Visit): Promise<void> {
  await window.openRepository(corpusRepository(home).folder);
  await window.command("gmail-ftp-iterating");
  await window.sees("gmail-ftp-iterating", "h1");
  for (const tab of ["result", "overview", "reviews", "changes", "activity", "artifacts"]) {
    await window.tab(tab);
    await visit(`real-${tab}`);
  }
  for (const mode of ["History", "Compare"]) {
    await window.press(mode);
    await visit(`real-${mode.toLowerCase()}`);
  }
  await window.openRepository(mailboxRepository(home).folder);
  await window.press("loop-cleanup-shipped");
  await visit("real-loop");
}
