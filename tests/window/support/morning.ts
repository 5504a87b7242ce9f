// Twelve runs in two repositories, as a night leaves them.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";
import type { Script } from "./texts.js";
import type { Visit } from "./tour";

const usage = (usd: number): string => JSON.stringify({ cost_usd: usd });

/** A change to one file, with a test that fails without it. Each turn costs `usd`. */
function change(name: string, summary: string, usd: number, code: string, texts = {}): Script {
  const files = { [`src/${name}.js`]: code, [`tests/${name}.sh`]: `grep -q export src/${name}.js\n` };
  return { files, texts: { summary, usage: usage(usd), verdict: "VERDICT: SHIP", ...texts } };
}

const CART = `export function total(lines) {
  const cents = lines.map(({ price, count }) => Math.round(price * 100) * count);
  return cents.reduce((sum, value) => sum + value, 0) / 100;
}
`;

const EXPORT = `const COLUMNS = ["id", "placed", "customer", "total"];

function cell(value) {
  const text = String(value);
  return /[",\\n]/.test(text) ? \`"\${text.replaceAll('"', '""')}"\` : text;
}

export function toCsv(orders) {
  const rows = orders.map((order) => COLUMNS.map((column) => cell(order[column])));
  return [COLUMNS, ...rows].map((row) => row.join(",")).join("\\n");
}
`;

const EXPORT_TEXTS = {
  direction: `The accountant copies orders by hand. She should download them.

## Acceptance criteria
1. The export has one row for each order, below a row of column names.
2. A comma or a quotation mark in a name stays inside its cell.
3. The file opens in a spreadsheet with its umlauts intact.`,
  "test-report": `**Result**: Pass

1. Pass: 3 orders gave 4 rows.
2. Pass: \`Miller, "Joe"\` came back as one cell.
3. Not tested: there is no spreadsheet here.`,
  "review-code review": `## code
**Decision**: Approve with observations
**Concern**: \`src/export.js:9\` builds the whole file in memory, which a year of orders may not fit.
**Proposal**: Write the rows to a stream.`,
};

const simple = (name: string): string => `export function ${name}(input) {\n  return input;\n}\n`;

interface MorningRun {
  name: string;
  /** The command that starts it. */
  start: string[];
  script: Script;
  /** What its row says: the status, the sentence and the verdict. */
  row: [status: string, sentence: string, verdict?: string];
}

const fix = (name: string, task: string): string[] => ["fix", task, "--name", name];

export const WEBSHOP: MorningRun[] = [
  {
    name: "cart-total",
    start: fix("cart-total", "The cart's total is off by a cent"),
    script: change("cart", "Add the cart up in cents, so that no cent is lost", 0.25, CART),
    row: ["Ready to merge", "Add the cart up in cents", "Proved"],
  },
  {
    name: "order-export",
    start: ["trip", "start", "order-export", "Let the accountant download the orders"],
    script: change(
      "export",
      "Export the orders as CSV\n\nCells are quoted where they need it.",
      0.5,
      EXPORT,
      EXPORT_TEXTS,
    ),
    row: ["Ready to merge", "Export the orders as CSV", "Proved"],
  },
  {
    name: "footer-year",
    start: fix("footer-year", "The footer shows last year"),
    script: change("footer", "Take the footer's year from the clock", 0.1, simple("year")),
    row: ["Conflicts", "Conflicts with its base in src/footer.js", "Proved"],
  },
  {
    name: "guest-checkout",
    start: ["trip", "start", "guest-checkout", "Let guests order without an account", "--ask-plan"],
    script: change("guests", "Let guests order", 0.3, simple("guest")),
    row: ["Approve plan", "Let guests order without an account"],
  },
  {
    name: "stock-sync",
    start: ["trip", "start", "stock-sync", "Keep the stock in step with the warehouse", "--budget=2"],
    script: change("stock", "Read the stock from the warehouse", 0.75, simple("stock")),
    row: ["Over budget", "budget"],
  },
  {
    name: "gift-cards",
    start: fix("gift-cards", "Accept gift cards at the checkout"),
    script: { crash: "Your credit balance is too low." },
    row: ["Agent failed", "Your credit balance is too low."],
  },
];

export const BILLING: MorningRun[] = [
  {
    name: "invoice-numbers",
    start: fix("invoice-numbers", "Invoice numbers have gaps"),
    script: change("invoices", "Number an invoice only once it is saved", 0.4, simple("number")),
    row: ["Ready to merge", "Number an invoice only once it is saved", "Proved"],
  },
  {
    name: "vat-rate",
    start: fix("vat-rate", "The VAT rate is now 21%"),
    script: {
      files: { "src/vat.js": "export const RATE = 21;\n", "tests/vat.sh": "grep -q 21 src/vat.js\n" },
      texts: {
        summary: "Raise the VAT rate to 21%",
        reason: "The test had the old rate.",
        usage: usage(0.15),
        verdict: "VERDICT: SHIP",
      },
    },
    row: ["Tests disputed", "tests/vat.sh", "Disputed"],
  },
  {
    name: "reminders",
    start: ["trip", "start", "reminders", "Remind customers of overdue invoices"],
    script: { texts: { "draft questions": "1. After how many days is an invoice overdue?", usage: usage(0.2) } },
    row: ["Questions", "After how many days is an invoice overdue?"],
  },
  {
    name: "PAY-31",
    start: ["ticket", "start", "PAY-31", "Refund a part of an order", "--kind=feature"],
    script: change("refunds", "Refund single lines of an order", 0.35, simple("refund"), {
      "review-code ticket-report": "### Verdict\nApprove",
    }),
    row: ["Release", "Refund a part of an order", "Proved"],
  },
  {
    name: "slow-report",
    start: [
      "loop",
      "start",
      "--dir=slow-report",
      "Make the yearly report take under a second",
      "--worktree",
      "--max-iterations=1",
    ],
    script: change("report", "Add an index for the report", 0.6, simple("report"), {
      plan: "```yaml\nslices: [{id: report, writes: [src/, tests/]}]\n```",
      verdict: "VERDICT: ITERATE\n\n## Criteria results\n- The report takes under a second: FAIL",
    }),
    row: ["Cap reached", "iteration"],
  },
  {
    name: "ledger-import",
    start: fix("ledger-import", "Import the bank's ledger"),
    script: change("ledger", "Read the bank's ledger", 0.2, simple("ledger")),
    row: ["Set-up failed", "No package is named bank-sdk."],
  },
];

/** A set-up that fails in one worktree. */
const INSTALL = 'case $PWD in *ledger-import) echo "No package is named bank-sdk." >&2; exit 1; esac\n';

function repository(home: Home, name: string, files: Record<string, string>): string {
  const root = home.repository(name, { "greeting.txt": "Hello\n", ...files });
  appendFileSync(join(root, "tripdeck.toml"), `tests = "for test in tests/*.sh; do sh $test || exit 1; done"\n`);
  if ("scripts/install.sh" in files)
    appendFileSync(join(root, "tripdeck.toml"), '[worktree]\nsetup = "sh scripts/install.sh"\n');
  home.git(root, "commit", "--quiet", "--all", "--message=Run the tests");
  return root;
}

function play(home: Home, root: string, runs: MorningRun[]): Promise<unknown> {
  for (const { name, script } of runs) home.script(name, script);
  return Promise.all(runs.map(({ start }) => home.runToRest(root, ...start)));
}

/** Plays the night, and returns the two repositories. */
export async function playMorning(home: Home): Promise<{ webshop: string; billing: string }> {
  const webshop = repository(home, "webshop", {
    "src/shop.js": simple("shop"),
    "tests/shop.sh": "grep -q export src/shop.js\n",
  });
  const billing = repository(home, "billing", {
    "src/vat.js": "export const RATE = 19;\n",
    "tests/vat.sh": "grep -q 19 src/vat.js\n",
    "scripts/install.sh": INSTALL,
  });
  await play(home, webshop, WEBSHOP);
  await play(home, billing, BILLING);

  home.write("webshop/src/footer.js", "export const YEAR = 2026;\n");
  home.git(webshop, "add", "src");
  home.git(webshop, "commit", "--quiet", "--message=Set the year");
  return { webshop, billing };
}

/** Shows Home, and where each of its rows leads. */
export async function tourMorning(window: AppWindow, home: Home, visit: Visit): Promise<void> {
  await window.sees("12 runs", ".home-total");
  await window.pointAway();
  await visit("home");
  await window.press("Charts");
  await visit("charts");
  await window.press("Runs");
  await window.press("Merge 3 ready");
  await visit("merge-runs");
  await window.dismissDialog();
  await window.click("[name=all]");
  await visit("selection");
  await window.press("Discard 12");
  await visit("discard-runs");
  await window.dismissDialog();

  for (const name of [
    "footer-year",
    "stock-sync",
    "gift-cards",
    "vat-rate",
    "slow-report",
    "PAY-31",
    "ledger-import",
  ]) {
    await window.command(name);
    await window.sees(name, "h1");
    await visit(name);
  }
  await window.press("Correct the command");
  await visit("correct");
  await window.dismissDialog();

  await window.command("order-export");
  await visit("result");
  await window.tab("changes");
  await window.click("[data-line='4']");
  await window.type("[name=comment]", "A cell that begins with = is run as a formula. Is that handled?");
  home.script("order-export", {
    files: { "src/export.js": EXPORT.replace("String(value)", `String(value).replace(/^[=+@-]/, "'$$&")`) },
    texts: { ...EXPORT_TEXTS, reply: "It was not. Such a cell now begins with an apostrophe, so it stays text." },
  });
  await window.press("Request changes");
  await window.press("Send request");
  await window.sees("1 open thread", ".run-header");
  await visit("thread");
  await window.press("Merge");
  await visit("checklist");
}
