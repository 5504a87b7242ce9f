// Run by `npm run test:install`, on what it has installed.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";
import { WEEK, weekRepository } from "./support/week";

const installed = (path: string): string => join(process.env.TRIPDECK_INSTALLED ?? "", path);

function emptyHome(): Home {
  const home = new Home();
  onTestFinished(() => home.remove());
  return home;
}

const call = (home: Home, folder: string, [program = "", ...args]: string[]): string =>
  execFileSync(program, args, { cwd: folder, env: home.env, encoding: "utf8" });

test.each(["deb/usr", "path", "git"])("the program in %s runs a trip, and merges it", (prefix) => {
  const [home, program] = [emptyHome(), installed(`${prefix}/bin/tripdeck`)];
  const root = home.repository("shop");
  expect(call(home, root, [program, "trip", "start", "greet", "Greet the reader"])).toContain("greet is done");
  call(home, root, [program, "merge", "greet"]);
  expect(readFileSync(join(root, "greeting.txt"), "utf8")).toBe("Hello\n");
});

test.each(["deb/usr", "path", "git"])(
  "the program in %s installs and syncs the plugins that come with it",
  (prefix) => {
    const [home, program] = [emptyHome(), installed(`${prefix}/bin/tripdeck`)];
    expect(call(home, home.path, [program, "plugin", "install", "secret-scan", "--yes"])).toContain(
      "Installed secret-scan",
    );
    writeFileSync(join(home.path, "tripdeck.toml"), "[plugins.coverage]\n");
    expect(call(home, home.path, [program, "plugin", "sync", "--yes"])).toContain("Installed coverage");
  },
);

test("the package has its desktop entry, its completions and its man page", () => {
  const home = emptyHome();
  expect(readFileSync(installed("deb/usr/share/applications/Tripdeck.desktop"), "utf8")).toContain(
    "Exec=tripdeck-desktop",
  );
  const completing =
    'source "$0"; COMP_WORDS=(tripdeck take); COMP_CWORD=1; _tripdeck tripdeck take tripdeck; echo "$COMPREPLY"';
  expect(
    call(home, home.path, ["bash", "-c", completing, installed("deb/usr/share/bash-completion/completions/tripdeck")]),
  ).toBe("takeover\n");
  expect(gunzipSync(readFileSync(installed("deb/usr/share/man/man1/tripdeck.1.gz"))).toString()).toContain(
    "tripdeck trip start",
  );
});

test("the package's window runs the rehearsal, and a trip through a week among people", async () => {
  const home = emptyHome();
  const root = weekRepository(home);
  const window = await AppWindow.open(home, { program: installed("deb/usr/bin/tripdeck-desktop") });
  onTestFinished(() => window.close());
  await window.press("Start the rehearsal");
  await window.reaches("Done");
  await window.press("Plugins");
  await window.sees("secret-scan", "main");
  for (const step of Object.values(WEEK)) await step({ window, home, root, visit: async () => {} });
});
