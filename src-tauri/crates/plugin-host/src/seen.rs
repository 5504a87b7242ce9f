//! What the capabilities of `wit/capabilities` show a call.

use std::sync::Arc;

pub use crate::bindings::actors::{Actor, Agent, Role, Turn};
pub use crate::bindings::check_files::CheckFile;
pub use crate::bindings::checks::{Check, CheckResult, Dispute, Ending, Judgment};
pub use crate::bindings::commits::Commit;

/// Each part is filled only for a plugin that was granted it.
#[derive(Debug, Clone, Default)]
pub struct Seen {
    pub checks: Checks,
    pub check_files: Vec<(CheckFile, Arc<[u8]>)>,
    /// `None` where nothing is under review.
    pub commits: Option<Vec<Commit>>,
    pub actors: Actors,
}

#[derive(Debug, Clone, Default)]
pub struct Checks {
    pub configured: Vec<Check>,
    pub results: Option<Vec<CheckResult>>,
    pub evidence: Option<Judgment>,
}

#[derive(Debug, Clone, Default)]
pub struct Actors {
    pub current: Option<Actor>,
    pub earlier: Vec<Turn>,
    pub roles: Vec<Role>,
}

impl Seen {
    /// About how many bytes there are to read.
    pub(crate) fn size(&self) -> usize {
        self.check_files.iter().map(|(_, bytes)| bytes.len()).sum()
    }
}
