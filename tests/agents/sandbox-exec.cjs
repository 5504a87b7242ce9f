// Stands in for macOS's `sandbox-exec` on Linux. It reads a profile's rules for files, and has bubblewrap show each file
// only at its own path, as Seatbelt does. That tests what Tripdeck does without mounts, and nothing of Seatbelt itself.

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

const words = process.argv.slice(2);
const end = words.indexOf("--");
const profile = words[1] ?? "";
const paths = words.slice(2, end).map((word) => word.slice(word.indexOf("=") + 1));
// The PID namespace does the reaper's work, so its five words are left out.
const command = words.slice(end + 6);

/**
 * The paths that a rule names, each with whether it is an exception.
 * @param {string} head
 * @returns {[string, boolean][]}
 */
function named(head) {
  const rule = profile.split("\n\n").find((text) => text.trimStart().startsWith(`(${head}\n`)) ?? "";
  const filters = [...rule.matchAll(/(require-not )?\(\w+ \(param "P(\d+)"/g)];
  return filters.map(([, not, index]) => [paths[Number(index)] ?? "", Boolean(not)]);
}

/**
 * @param {[string, boolean][]} filters
 * @param {string} path
 * @returns {boolean}
 */
function allows(filters, path) {
  const above = filters.filter(([place]) => `${path}/`.startsWith(`${place.replace(/\/$/, "")}/`));
  return above.sort(([one], [other]) => other.length - one.length)[0]?.[1] === false;
}

const readable = named("allow file-read* file-test-existence file-map-executable process-exec");
const writable = named("allow file-write* file-link");
// A folder that is a mount cannot be moved.
const pinned = named("deny file-write-unlink");
const options = ["--die-with-parent", "--unshare-pid", "--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc"];
const hidden = ["/"];
for (const path of new Set([...readable, ...writable, ...pinned].map(([place]) => place).sort())) {
  const found = fs.lstatSync(path, { throwIfNoEntry: false });
  if (found?.isSymbolicLink()) continue;
  if (found && allows(readable, path)) {
    options.push(allows(writable, path) ? "--bind" : "--ro-bind", path, path);
  } else if (found?.isDirectory()) {
    options.push("--tmpfs", path);
    hidden.push(path);
  } else if (found) {
    options.push("--ro-bind", "/dev/null", path);
  }
}
for (const [path] of named("allow file-read-metadata file-test-existence")) {
  if (fs.lstatSync(path).isSymbolicLink()) options.push("--symlink", fs.readlinkSync(path), path);
}
options.push(...hidden.flatMap((path) => ["--remount-ro", path]), "--chdir", process.cwd());
process.exitCode = spawnSync("/usr/bin/bwrap", [...options, "--", ...command], { stdio: "inherit" }).status ?? 1;
