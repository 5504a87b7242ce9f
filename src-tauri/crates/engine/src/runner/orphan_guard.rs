//! Keeps a runner from working beside the processes of one that was killed.

use std::time::{Duration, Instant};

use tripdeck_agents::Watchdog;

use crate::exec::{Executor, Flow, Halt};
use crate::sys::{Lock, Problem};

const PATIENCE: Duration = Duration::from_secs(30);

/// A lock that the runner shares with its watchdog and its gits. If the runner dies, the one ends its agents,
/// and the others are left to finish, since they may be at work on the user's own index.
pub(super) struct OrphanGuard {
    _lock: Lock,
    _watchdog: Watchdog,
}

impl OrphanGuard {
    pub fn begin(executor: &Executor) -> Flow<Self> {
        let path = executor.run.store.dir.join("shift");
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            if let Some(lock) = Lock::if_free(&path)? {
                let share = || lock.share().map(Some).map_err(Problem::at(&path));
                tripdeck_git::keep_open(share()?);
                return Ok(Self { _watchdog: Watchdog::start(share()?), _lock: lock });
            }
            if executor.signals.is_stopped() {
                return Err(Halt::stopped());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Err(Halt::blocked(format!(
            "A git process from before the interruption is still running, and has {} open. Let it finish or end it, then resume.",
            path.display()
        )))
    }
}

impl Drop for OrphanGuard {
    fn drop(&mut self) {
        tripdeck_git::keep_open(None);
    }
}
