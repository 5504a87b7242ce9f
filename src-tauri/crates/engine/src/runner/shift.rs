//! Keeps a runner from working beside the processes of one that was killed.

use std::time::Duration;

use tripdeck_agents::Watchdog;

use super::{Flow, Halt, Runner};
use crate::Problem;
use crate::store::Lock;

/// A lock that the runner shares with its watchdog and its gits. If the runner dies, the one ends its agents,
/// and the others are left to finish, since they may be at work on the person's own index.
#[expect(dead_code, reason = "both act when dropped")]
pub(super) struct Shift(Lock, Watchdog);

impl Runner {
    pub(super) async fn begin_shift(&self) -> Flow<Shift> {
        let path = self.run.store.dir.join("shift");
        for _ in 0..3000 {
            if let Some(lock) = Lock::if_free(&path)? {
                let share = || lock.share().map(Some).map_err(Problem::at(&path));
                tripdeck_git::keep_open(share()?);
                let watchdog = Watchdog::start(share()?);
                return Ok(Shift(lock, watchdog));
            }
            if self.stop.is_cancelled() {
                return Err(Halt::Stopped);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Err(Halt::blocked(format!(
            "A git that the last runner started is still at work, and has {} open. Let it finish or end it, then resume.",
            path.display()
        )))
    }
}

impl Drop for Shift {
    fn drop(&mut self) {
        tripdeck_git::keep_open(None);
    }
}
