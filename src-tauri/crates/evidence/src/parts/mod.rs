//! Files that hold both the product and its judge. Each function gives one side's code with the other side's judge.

pub(crate) mod lines;
pub(crate) mod manifests;
pub(crate) mod python;
pub(crate) mod rust;

use std::ops::Range;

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
