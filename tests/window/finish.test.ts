import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const ADDRESS = "https://example.invalid/shop/pull/1";

const home = new Home();
const root = home.repository("shop");
const remote = join(home.path, "remote.git");
let window: AppWindow;

beforeAll(async () => {
  // Stands in for GitHub's program: it keeps what it was told, and knows of no earlier pull request.
  home.write(
    "bin/gh",
    `#!/bin/sh\n[ "$2" = create ] || exec echo []\n{ echo "$@"; cat; } > "$HOME/gh.log"\necho ${ADDRESS}\n`,
  );
  chmodSync(join(home.path, "bin/gh"), 0o755);
  home.env.PATH = [join(home.path, "bin"), home.env.PATH].join(delimiter);
  home.git(home.path, "clone", "--quiet", "--bare", root, remote);
  home.git(root, "remote", "add", "origin", remote);
  home.tripdeck(root, "trip", "start", "greet", "Greet the reader");
  window = await AppWindow.open(home, { folder: root });
});

afterAll(async () => {
  await window?.close();
  home.remove();
});

test("a pull request is previewed, then pushed and opened", async () => {
  await window.sees("ready to merge", "nav");
  await window.command("Open a pull request");
  await window.sees("Greet the reader", ".proposal");
  expect(existsSync(join(home.path, "gh.log"))).toBe(false);
  await window.press("Open pull request");
  await window.sees(ADDRESS, ".banner");
  expect(readFileSync(join(home.path, "gh.log"), "utf8")).toContain("Greet the reader");
  expect(home.git(remote, "show", "trip/greet:greeting.txt")).toBe("Hello\n");
});

test("a squash adds one commit", async () => {
  await window.keys("m");
  await window.sees("Greet the reader", ".proposal");
  await window.press("Squash");
  await window.press("Squash and merge");
  await window.sees("Merged into main", ".banner");
  expect(home.git(root, "rev-list", "--count", "main")).toBe("2\n");
  expect(readFileSync(join(root, "greeting.txt"), "utf8")).toBe("Hello\n");
});
