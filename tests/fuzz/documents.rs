//! Fuzzes every parser of documents, through the protocols that use them.
#![no_main]

#[path = "../../src-tauri/crates/protocol/tests/fuzzed/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|input: &[u8]| exercise::exercise(input));
