//! The snapshot that a ticket's reviewer reads while the tester has the worktree.
//!
//! In a large repository it takes seconds to check out or to delete. So it is made beside the lane's worktree
//! or behind a developer's turn, kept from cycle to cycle, and deleted behind the last turn.

use tripdeck_git::Checkout;
use tripdeck_protocol::Turn;
use tripdeck_protocol::ticket::{RELEASER, REVIEWER, TicketKind};

use super::scratch::not_made;
use super::{Flow, Lane, Runner};
use crate::run::Run;
use crate::store::Lock;
use crate::{Kind, Result};

impl Run {
    fn snapshot(&self) -> Checkout {
        self.bare_checkout(self.scratch_folder().join(REVIEWER))
    }

    /// Needs the lock on the worktrees.
    fn register_snapshot(&self, commit: &str) -> Result<()> {
        let path = self.snapshot().path;
        self.git.remove_worktree(&path)?;
        Ok(self.git.add_empty_worktree(&path, commit)?)
    }

    /// Checks the snapshot out, if this lane will need one, while `work` goes on. Needs the lock on the worktrees.
    pub(crate) fn with_snapshot_of(&self, commit: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let is_needed = self.record.ticket.as_ref().is_some_and(|ticket| ticket.kind != TicketKind::Review);
        std::thread::scope(|scope| {
            // Whatever fails here is done again where it is needed, and reported there.
            if is_needed && self.register_snapshot(commit).is_ok() {
                let snapshot = self.snapshot();
                scope.spawn(move || snapshot.move_to(commit).and_then(|()| snapshot.backdate()));
            }
            work()
        })
    }

    /// Brings the snapshot to a commit, from whatever there is of it.
    fn renew_snapshot(&self, commit: &str) -> Result<()> {
        if self.snapshot().move_to(commit).is_ok() {
            return Ok(());
        }
        Lock::worktrees(&self.git.common_dir).and_then(|_lock| self.register_snapshot(commit))?;
        Ok(self.snapshot().move_to(commit)?)
    }
}

impl Lane {
    /// Returns when the snapshot shows the accepted work.
    pub async fn open_snapshot(&self) -> Flow {
        self.send(Run::renew_snapshot);
        self.await_errands().await.or_else(not_made)
    }
}

impl Runner {
    /// Begins what these turns leave time for.
    pub(super) fn tend_snapshots(&self, turns: &[Turn]) {
        for lane in self.lanes.iter().filter(|_| self.kind() == Kind::Ticket) {
            if turns.iter().any(|turn| turn.role == RELEASER) {
                lane.send(|run, _| run.remove_scratch());
            } else if turns.iter().any(|turn| turn.access.keeps_changes())
                && !lane.run.snapshot().path.exists()
            {
                lane.send(Run::renew_snapshot);
            }
        }
    }
}
