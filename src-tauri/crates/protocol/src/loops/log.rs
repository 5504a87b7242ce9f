//! `LOG.md`: a line for each turn, only ever added to.

use crate::text::{one_line, pattern};

pub(super) const EMPTY: &str = "# Trio loop log\n";

pub(super) struct Entry {
    pub iteration: u32,
    /// In lower case.
    pub role: String,
    pub text: String,
    pub time: Option<String>,
}

pub(super) fn line(iteration: u32, role: &str, text: &str, now: &str) -> String {
    format!("- iter {iteration} | {role} | {} | ended_at: {now}\n", one_line(text).replace('|', "¦"))
}

/// Lines that name no iteration are free text, and are left out.
pub(super) fn entries(log: &str) -> impl DoubleEndedIterator<Item = Entry> {
    log.lines().filter_map(|line| {
        let usual = pattern!(r"(?i)^\s*(?:[-*]\s+)?iter(?:ation)?\s+(?<number>\d+)\s*\|(?<role>[^|]*)\|?(?<text>.*)$");
        let dated = pattern!(
            r"(?i)^\s*(?:[-*]\s+)?\d{4}-\d\d-\d\d[^|]*\|(?<role>[^|]*)\|\s*iter(?:ation)?\s+(?<number>\d+)\s*\|?(?<text>.*)$"
        );
        let parts = usual.captures(line).or_else(|| dated.captures(line))?;
        let fields = pattern!(r"\|\s*(?:started_at|ended_at|duration_sec):[^|]*");
        let role = parts["role"].trim().to_lowercase();
        Some(Entry {
            iteration: parts["number"].parse().ok()?,
            role: if role == "eval" { "evaluator".to_owned() } else { role },
            text: fields.replace_all(&parts["text"], "").trim().to_owned(),
            time: parts["text"].rsplit_once("ended_at:").and_then(|(_, rest)| rest.split_whitespace().next()).map(str::to_owned),
        })
    })
}

/// The iteration that a log's tail is at.
pub fn last_iteration(log: &str) -> Option<u32> {
    entries(log).next_back().map(|entry| entry.iteration)
}

/// Whether the last repair found that its scope cannot hold the fix.
pub(super) fn scope_mismatched(log: &str, iteration: u32) -> bool {
    let mut own = entries(log).rev().take_while(|entry| entry.iteration == iteration);
    own.any(|entry| pattern!(r"(?i)^(?:repair:\s*)?scope mismatch").is_match(&entry.text))
}
