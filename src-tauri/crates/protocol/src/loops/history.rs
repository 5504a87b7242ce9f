//! `history/iter-N/`: what the mailbox's files held in each iteration, since the next overwrites them.
//!
//! ```text
//! plan.md  report.md    of the Lead's pass; a repair has only repair.md
//! checks-K.md  verdict-K.md    numbered, since an iteration can be evaluated again
//! person-K.md    a note, a confirmation or a redirection
//! ```

use super::mailbox::STATE;
use super::state::State;
use crate::Documents;

pub const HISTORY: &str = "history";

pub(super) fn path(iteration: u32, name: &str) -> String {
    format!("{HISTORY}/iter-{iteration}/{name}.md")
}

/// The paths of one iteration's numbered files of a kind, oldest first.
pub(super) fn series(documents: &Documents, iteration: u32, kind: &str) -> Vec<String> {
    let paths = (1..).map(|number| path(iteration, &format!("{kind}-{number}")));
    paths.take_while(|path| documents.contains_key(path)).collect()
}

pub(super) fn next_path(documents: &Documents, iteration: u32, kind: &str) -> String {
    path(iteration, &format!("{kind}-{}", series(documents, iteration, kind).len() + 1))
}

pub(super) fn last<'a>(documents: &'a Documents, iteration: u32, kind: &str) -> Option<&'a String> {
    documents.get(series(documents, iteration, kind).last()?)
}

/// The only folders that bear on what comes next, so that a step costs the same in any iteration.
pub fn recent_folders(documents: &Documents) -> Vec<String> {
    let iteration = documents.get(STATE).and_then(|text| State::parse(text).number("iteration").ok()?);
    let recent = iteration.into_iter().flat_map(|last| last.saturating_sub(1)..=last);
    recent.map(|iteration| format!("{HISTORY}/iter-{iteration}")).collect()
}
