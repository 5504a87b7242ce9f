//! Keeps a runner from working beside the processes of one that was killed.

use std::fs::{File, TryLockError};
use std::time::Duration;

use tripdeck_agents::Watchdog;

use super::{Flow, Halt, Runner};
use crate::Problem;

/// A lock that the runner shares with its watchdog and its gits. If the runner dies, the one ends its agents,
/// and the others are left to finish, since they may be at work on the person's own index.
pub(super) struct Shift(File, #[expect(dead_code, reason = "it acts when dropped")] Watchdog);

impl Runner {
    pub(super) async fn begin_shift(&self) -> Flow<Shift> {
        let path = self.run.store.dir.join("shift");
        let at = || Problem::at(&path);
        let file = File::options().create(true).read(true).append(true).open(&path).map_err(at())?;
        for _ in 0..3000 {
            match file.try_lock() {
                Ok(()) => {
                    tripdeck_git::keep_open(Some(file.try_clone().map_err(at())?));
                    let watchdog = Watchdog::start(Some(file.try_clone().map_err(at())?));
                    return Ok(Shift(file, watchdog));
                }
                Err(TryLockError::WouldBlock) if self.stop.is_cancelled() => return Err(Halt::Stopped),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(10)).await,
                Err(TryLockError::Error(error)) => return Err(at()(error).into()),
            }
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
        // A daemon that git has started may have the file still.
        let _ = self.0.unlock();
    }
}
