//! A turn in its working folder, as each part of an attempt needs it.

use tripdeck_protocol::Turn;
use tripdeck_protocol::text::capitalize;

use super::{Company, Turns};
use crate::exec::AttemptLog;
use crate::sys::Result;
use crate::worktree::Workdir;

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub turns: &'a Turns<'a>,
    pub turn: &'a Turn,
    pub workdir: &'a Workdir<'a>,
    pub company: Company,
}

impl Task<'_> {
    /// A shared folder is left to the turns that are still in it.
    pub fn clear_workdir(&self, log: Option<&AttemptLog>) -> Result<()> {
        if !self.company.shares_folder {
            self.workdir.stash_changes(&self.turn.id, log)?;
        }
        Ok(())
    }
}

/// As in `The Constructor`.
pub(super) fn the_role(turn: &Turn) -> String {
    format!("The {}", capitalize(&turn.role))
}
