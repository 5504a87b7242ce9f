//! What a run has built, in its builders' words and in numbers.

use super::{line_counts, message};
use crate::run::{Built, Run};
use crate::sys::Result;

/// `None` if it has changed no code.
pub fn of(run: &Run) -> Result<Option<Built>> {
    let mut files = Vec::new();
    for lane in run.lanes() {
        let from = lane.code_tree(&*lane.diff_base()?)?;
        let to = lane.code_tree(&*lane.tip()?)?;
        if from != to {
            files.extend(lane.git.diff(&from, &to).files()?);
        }
    }
    if files.is_empty() {
        return Ok(None);
    }
    let message = message::of(run)?;
    let (additions, deletions) = line_counts(&files);
    Ok(Some(Built {
        description: message.without_request(),
        subject: message.subject,
        files: files.len().try_into().unwrap_or(u32::MAX),
        additions,
        deletions,
    }))
}
