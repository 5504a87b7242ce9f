//! Files that hold both the product and its judge. Each function gives one side's code with the other side's judge.

mod blocks;
pub(crate) mod lines;
pub(crate) mod manifests;
mod python;
pub(crate) mod rust;

use std::ops::Range;

/// For a program in any language but Rust, whose tests are items of its modules.
pub(crate) fn with_tests_of(path: &str, code: &str, tests: &str) -> String {
    let code = blocks::with_tests_of(code, tests);
    if path.ends_with(".py") { python::with_doctests_of(&code, tests) } else { code }
}

/// Replaces ranges that do not overlap.
fn replaced(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut result = String::new();
    let mut done = 0;
    for (range, replacement) in edits {
        result += text.get(done..range.start).unwrap_or_default();
        result += &replacement;
        done = range.end;
    }
    result + text.get(done..).unwrap_or_default()
}
