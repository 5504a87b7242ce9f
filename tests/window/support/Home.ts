import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { built } from "../../../scripts/lib/paths.js";
import type { Script } from "./texts.js";

const AGENT = fileURLToPath(new URL("agent.js", import.meta.url));
const FORGE = fileURLToPath(new URL("../../forge/server.mjs", import.meta.url));

/** Deletes a folder in which a program may still add a file, as git does when the window reads a diff. */
export function removeInUse(folder: string): void {
  const deadline = Date.now() + 10_000;
  while (existsSync(folder)) {
    try {
      // Its own retries remove no new files, so each try here starts from the top.
      rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOTEMPTY" || Date.now() > deadline) throw error;
    }
  }
}

/** A throw-away user: a home folder, and an environment that carries nothing of the real one's. */
export class Home {
  readonly path: string;
  readonly env: NodeJS.ProcessEnv;
  /** While this file exists, the test agent starts no work. */
  readonly hold: string;
  /** While this one exists, it leaves a mark in its code, and does not take it out when it is sent back. */
  readonly careless: string;
  /** While this one exists, its builder has written the code and does not end its turn. */
  readonly unfinished: string;

  private forge?: ChildProcess;

  constructor(parent: string = tmpdir()) {
    this.path = realpathSync(mkdtempSync(join(parent, "tripdeck-window-")));
    this.env = {
      HOME: this.path,
      PATH: process.env.PATH,
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      TRIPDECK_TRUST: "1",
      NO_AT_BRIDGE: "1",
      // Or a test would notify whoever runs it, and keep their machine awake.
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.path}/no-bus`,
      DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${this.path}/no-bus`,
      // Xvfb has no graphics card. The window then draws in this way by itself, except under WebDriver.
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    };
    this.hold = join(this.path, "marks/hold");
    this.careless = join(this.path, "marks/careless");
    this.unfinished = join(this.path, "marks/unfinished");

    this.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
    mkdirSync(join(this.path, "marks"));
  }

  write(path: string, text: string): void {
    const file = resolve(this.path, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  /** Tells the test agent what to write in one run. */
  script(run: string, script: Script): void {
    this.write(`marks/scripts/${run}.json`, JSON.stringify(script));
  }

  executable(path: string, line: string): string {
    this.write(path, `#!/bin/sh\n${line}\n`);
    chmodSync(join(this.path, path), 0o755);
    return join(this.path, path);
  }

  git(folder: string, ...args: string[]): string {
    return execFileSync("git", args, { cwd: folder, env: this.env, encoding: "utf8" });
  }

  tripdeck(folder: string, ...args: string[]): string {
    return execFileSync(built("tripdeck"), args, { cwd: folder, env: this.env, encoding: "utf8" });
  }

  /** Starts a run and waits until it rests. Its exit code only says where. */
  async runToRest(folder: string, ...args: string[]): Promise<void> {
    const child = spawn(built("tripdeck"), args, { cwd: folder, env: this.env, stdio: ["ignore", "ignore", "pipe"] });
    const [errors, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    if (![0, 3, 4].includes(code)) throw new Error(`tripdeck ${args.join(" ")} failed:\n${errors}`);
  }

  /** A git repository with one commit, whose roles are all played by `agent.js`. */
  repository(name: string, files: Record<string, string> = {}): string {
    const configuration = `
[agents.greeter]
protocol = "command"
command = ${JSON.stringify([process.execPath, AGENT, this.hold])}
readable = ${JSON.stringify([dirname(this.hold), dirname(AGENT)])}

[roles]
default = "greeter"

[checks]
greeting = "grep -q Hello greeting.txt"
`;
    for (const [path, text] of Object.entries({ "tripdeck.toml": configuration, ...files })) {
      this.write(join(name, path), text);
    }
    const root = join(this.path, name);
    this.git(root, "init", "--quiet", "--initial-branch=main");
    this.git(root, "add", "--all");
    this.git(root, "commit", "--quiet", "--message=Begin");
    return root;
  }

  /** Where a run of this name gets its worktree. */
  worktree(root: string, name: string): string {
    return join(JSON.parse(this.tripdeck(root, "ticket", "paths", "--json")).TROIKA_WORKTREES, name);
  }

  /** A bare remote for a repository, on the mock forge that the real `gh` or `glab` talks to. Returns the remote's folder. */
  remote(root: string, { onGitLab = false } = {}): string {
    const remote = join(this.path, "remote.git");
    const name = `${onGitLab ? "team/web" : "team"}/${basename(root)}.git`;
    this.startForge(onGitLab ? ["gitlab"] : []);
    mkdirSync(join(this.path, "forge", name, ".."), { recursive: true });
    symlinkSync(remote, join(this.path, "forge", name));
    // As on a desktop, only the login shell knows where it is.
    this.env.SHELL = this.executable("bin/shell", 'PATH="$HOME/bin:$PATH"; eval "$4"');
    this.git(this.path, "clone", "--quiet", "--bare", root, remote);
    this.git(root, "remote", "add", "origin", `git@${onGitLab ? "lab" : "example"}.invalid:${name}`);
    return remote;
  }

  private startForge(options: string[]): void {
    const folders = [this.path, this.path, join(this.path, "bin")];
    this.forge = spawn(process.execPath, [FORGE, ...folders, ...options], { stdio: ["pipe", "ignore", "inherit"] });
    const deadline = Date.now() + 60_000;
    while (!existsSync(join(this.path, "forge.sock"))) {
      if (Date.now() > deadline) throw new Error("The mock forge did not start.");
      // Tests set up their repositories before anything can be awaited.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }

  /** Whether the web view's local storage holds this text on disk. */
  stores(text: string): boolean {
    const data = join(this.path, ".local/share");
    return readdirSync(data, { recursive: true, encoding: "utf8" })
      .filter((path) => /\.(localstorage|sqlite3)(-wal)?$/.test(path))
      .some((path) => readFileSync(join(data, path)).includes(Buffer.from(text, "utf16le")));
  }

  remove(): void {
    this.forge?.kill();
    removeInUse(this.path);
  }
}
