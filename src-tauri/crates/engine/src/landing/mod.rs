//! Gets a lane's reviewed work into another branch, and tells whether it is there.

pub mod approval;
pub mod built;
pub mod doubts;
pub mod message;
mod outgoing;
pub mod pull_request;
mod remote;
mod reviewed;
mod search;

use tripdeck_git::{CommitId, FileChange};

pub use remote::LaneRemote;
pub use reviewed::Reviewed;
pub use search::{MergeSearch, merged, on_base};

use crate::run::{Lane, Stack};
use crate::sys::{Problem, RequestOption, Result, Suggestion};

/// A local branch to merge into.
pub struct Target {
    pub branch: String,
    pub commit: CommitId,
}

impl Target {
    /// The chosen branch, or the lane's base.
    pub fn of(lane: &Lane, chosen: Option<&str>) -> Result<Self> {
        let choose = |cause: String, example: &str| {
            Problem::refused(cause)
                .hint("Name the branch to merge into.")
                .suggest(Suggestion::retry_with(RequestOption::Target, example))
        };
        let Some(branch) = chosen.or(lane.base_branch.as_deref()).filter(|branch| *branch != lane.branch)
        else {
            return Err(choose("The run did not start from a branch.".to_owned(), "main"));
        };
        if let Some(commit) = lane.git.refs.branch(branch) {
            return Ok(Self { branch: branch.to_owned(), commit });
        }
        Err(match lane.git.refs.renamed(branch) {
            Some(now) => choose(format!("The branch {branch} was renamed to {now}."), &now),
            None => choose(format!("There is no branch `{branch}`."), "main"),
        })
    }
}

/// Whether a lane lands as one commit of code: as chosen, as configured, or unless the base keeps such documents.
pub fn leaves_history_out(lane: &Lane, chosen: Option<bool>) -> bool {
    let base_tracks_documents = || {
        let base = lane.base_branch.as_ref().and_then(|branch| lane.git.refs.branch(branch));
        lane.run.kind.layout.tracks_documents(lane, base.as_ref().unwrap_or(&lane.base))
    };
    // The history of a run that began on others has a commit that no branch should get.
    let usual = || {
        lane.run.record.quick
            || !Stack::at(&lane.git.objects, &lane.base).is_empty()
            || lane.config.publish.code_only.unwrap_or_else(|| !base_tracks_documents())
    };
    chosen.unwrap_or_else(usual)
}

/// The lines that are added and deleted.
pub fn line_counts(files: &[FileChange]) -> (u32, u32) {
    let counts = files.iter().filter_map(|file| file.lines);
    counts.fold((0, 0), |(added, deleted), (more, fewer)| {
        (added.saturating_add(more), deleted.saturating_add(fewer))
    })
}
