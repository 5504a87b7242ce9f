import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { built, ROOT } from "../../scripts/lib/paths.js";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

// A plugin, from an empty folder to its removal. Each test goes on from the one before.

const home = new Home();
const root = home.repository("shop", { "greeting.txt": "Welcome\n", "logo.bin": "\0" });
const workshop = join(home.path, "workshop");
const component = join(workshop, "clean-lines/clean-lines.wasm");
const configuration = (): string => readFileSync(join(root, "tripdeck.toml"), "utf8");
let window: AppWindow;

beforeAll(async () => {
  const toolchain = JSON.parse(readFileSync(join(ROOT, "target/plugin-tests/env.json"), "utf8"));
  mkdirSync(workshop);
  for (const verb of ["new", "build"]) {
    execFileSync(built("tripdeck"), ["plugin", verb, "clean-lines"], {
      cwd: workshop,
      env: { ...home.env, ...toolchain },
    });
  }
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a file that is no plugin is refused, and a new plugin is installed only after consent", async () => {
  await window.press("Plugins");
  await window.press("Add a plugin");
  await window.type("[name=source]", join(root, "greeting.txt"));
  await window.press("Continue");
  await window.sees(/WebAssembly|component/, "[role=dialog] [role=alert]");

  await window.type("[name=source]", component);
  await window.press("Continue");
  await window.sees(createHash("sha256").update(readFileSync(component)).digest("hex"), "[role=dialog]");
  expect(configuration()).not.toContain("clean-lines");
  await window.press("Agree and install");
  await window.sees(/clean-lines.*Enabled/s, ".plugin-page > header");
  await window.sees("get this plugin from .tripdeck/plugins/clean-lines.wasm", ".plugin-page");
  home.git(root, "add", ".tripdeck/plugins");
  home.git(root, "commit", "--quiet", "--all", "--message=Allow no marks");
});

test("it stops an agent's change and shows its finding on the line, until the agent corrects it", async () => {
  writeFileSync(home.careless, "");
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader", "--detach");
  await window.press("greet");
  await window.tab("changes");
  await window.sees("not committed", ".held");
  await window.sees(/Hello FIXME.*clean-lines.*FIXME is left in the code/s, ".file-page:has(.plugin-finding)");
  expect(home.git(root, "show", "trip/greet:greeting.txt")).toBe("Welcome\n");
  expect(await window.accessibilityFaults()).toEqual([]);

  rmSync(home.careless);
  await window.reaches("Done");
  await window.seesNo(".held, .plugin-finding");
  expect(home.git(root, "show", "trip/greet:greeting.txt")).toBe("Welcome\nHello\n");
  await window.tab("reviews");
  await window.sees(/Resolved.*greeting.txt:2.*Hello FIXME/s, ".plugin-finding");
});

test("other settings are tried on that run before they are saved", async () => {
  await window.press("Plugins");
  await window.sees("greet · greeting.txt:2", ".recent-findings");
  await window.type("[name=words]", "Hello");
  await window.press("Try");
  await window.sees("Hello is left in the code", ".trial");
  expect(configuration()).not.toContain('["Hello"]');
  await window.press("Save");
  await window.sees("Saved.");
  expect(configuration()).toContain('["Hello"]');
});

test("once removed it is missing, and it can be disabled", async () => {
  await window.click("[aria-label='Remove from this machine']");
  await window.press("Remove plugin");
  await window.sees("Missing", ".plugin-page > header");
  await window.press("Disable");
  await window.seesNo(".plugin-page [role=alert]");
  expect(configuration()).not.toContain("clean-lines");
});

test("a first-party policy asks about a change, and the user allows it", async () => {
  await window.press("change-budget");
  await window.click(".plugin-page > header [data-variant=primary]");
  await window.press("Agree and install");
  await window.type("[name=files]", "1");
  await window.press("Save");
  await window.sees("Saved.");
  home.git(root, "commit", "--quiet", "--all", "--message=Ask about a second file");

  home.tripdeck(root, "trip", "start", "wave", "Wave to the reader", "--detach");
  await window.sees(/wave\s+policy question/, "nav");
  await window.press("wave");
  await window.sees("change-budget", ".banner");
  await window.sees("Hello", ".diff");
  await window.press("Allow");
  await window.reaches("Done");
  expect(home.git(root, "show", "trip/wave:greeting.txt")).toBe("Welcome\nHello\n");
});

test("a change that the user refuses is undone, and an agent that insists is stopped with their reason", async () => {
  home.tripdeck(root, "trip", "start", "shout", "Shout at the reader", "--detach");
  await window.press("shout");
  await window.press("Refuse");
  await window.type("[role=dialog] textarea", "Not like this.");
  await window.press("Refuse");
  await window.reaches("Blocked");
  await window.sees("Not like this.", ".banner");
  expect(home.git(root, "show", "trip/shout:greeting.txt")).toBe("Welcome\n");
});
