// Fuzzes the parsers of documents. Argument: for how many seconds, 300 unless it is given.
// An input that panics or hangs is left in tests/fuzz/artifacts/, and belongs in protocol/tests/fuzzed.

import { join } from "node:path";
import { TARGET } from "./lib/paths.js";
import { main, run } from "./lib/run.js";
import { ensureCargoTool } from "./lib/tools.js";

main(() => {
  const fuzzer = ensureCargoTool("cargo-fuzz", "0.13.2");
  const limits = [`-max_total_time=${process.argv[2] ?? 300}`, "-timeout=5", "-dict=tests/fuzz/words.dict"];
  // Each input plays a whole run, so left to grow by themselves they would stay a few bytes long for hours.
  limits.push("-len_control=0", "-max_len=256");
  // The code is safe Rust, and a sanitizer would need a nightly compiler.
  const options = ["--fuzz-dir", "tests/fuzz", "--sanitizer", "none", "--target-dir", join(TARGET, "fuzz")];
  run([fuzzer, "run", ...options, "documents", "--", ...limits]);
});
