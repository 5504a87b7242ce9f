//! The snapshot that a ticket's reviewer reads while the tester has the worktree.
//!
//! In a large repository it takes seconds to check out or to delete. So it is made behind the first turns,
//! kept from cycle to cycle, and deleted behind the last turn.

use std::thread::JoinHandle;

use tripdeck_protocol::Turn;
use tripdeck_protocol::ticket::{ARCHITECT, RELEASER, REVIEWER};

use super::scratch::{not_made, remove_all};
use super::{Flow, Lane, Runner};
use crate::store::Lock;
use crate::{Kind, Result};

/// What is being done to a lane's snapshot, one thing after the other, away from the runner's thread.
#[derive(Default)]
pub(super) struct Errands(Option<JoinHandle<Result<()>>>);

impl Errands {
    /// Waits for them all, and returns how the last one ended.
    pub fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl Lane {
    fn send(&self, errand: impl FnOnce() -> Result<()> + Send + 'static) {
        let earlier = self.errands.take();
        self.errands.set(Errands(Some(std::thread::spawn(move || {
            // Each starts from whatever it finds.
            let _ = earlier.finish();
            errand()
        }))));
    }
}

impl Runner {
    /// Begins what these turns leave time for.
    pub(super) fn tend_snapshots(&self, turns: &[Turn]) {
        let leads_to_review = turns.iter().any(|turn| turn.role == ARCHITECT || turn.access.keeps_changes());
        for lane in self.lanes.iter().filter(|_| self.kind() == Kind::Ticket) {
            let (git, folder) = (lane.run.git.clone(), self.scratch_folder(lane));
            if turns.iter().any(|turn| turn.role == RELEASER) {
                lane.send(move || remove_all(&git, &folder));
            } else if leads_to_review && !folder.join(REVIEWER).exists() {
                self.renew_snapshot(lane);
            }
        }
    }

    /// Returns when the snapshot shows the lane's accepted work.
    pub(super) async fn open_snapshot(&self, lane: &Lane) -> Flow {
        self.renew_snapshot(lane);
        let errands = lane.errands.take();
        let ended = tokio::task::spawn_blocking(|| errands.finish().map_err(|problem| problem.message)).await;
        ended.unwrap_or_else(|error| Err(error.to_string())).or_else(not_made)
    }

    fn renew_snapshot(&self, lane: &Lane) {
        let checkout = lane.run.bare_checkout(self.scratch_folder(lane).join(REVIEWER));
        let (git, commit) = (lane.run.git.clone(), lane.accepted());
        lane.send(move || {
            if checkout.move_to(&commit).is_ok() {
                return Ok(());
            }
            {
                let _lock = Lock::worktrees(&git.common_dir)?;
                git.remove_worktree(&checkout.path)?;
                git.add_empty_worktree(&checkout.path, &commit)?;
            }
            Ok(checkout.move_to(&commit)?)
        });
    }
}
