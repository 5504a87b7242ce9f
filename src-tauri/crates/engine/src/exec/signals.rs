//! Hears the user pause or stop a run.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::{Flow, Halt};
use crate::run::Run;
use crate::run::store::Signal;
use crate::sys::files::{self, Durability};
use crate::sys::{Host, Lock, Result, cancel, clock, threads};

fn pause_path(host: &Host) -> PathBuf {
    host.data_dir().join("paused-at")
}

/// Pauses every run on this machine that is running now. Those started later are not affected.
pub fn pause_all(host: &Host) -> Result<()> {
    host.make_data_dir()?;
    files::write(&pause_path(host), clock::instant().as_bytes(), Durability::Cached)
}

pub fn were_all_paused_since(host: &Host, instant: &str) -> bool {
    std::fs::read_to_string(pause_path(host)).is_ok_and(|paused| paused.as_str() >= instant)
}

pub struct Signals {
    run: Run,
    stop: CancellationToken,
    started_at: String,
}

impl Signals {
    pub fn new(run: &Run) -> Self {
        Self { run: run.clone(), stop: cancel::token().child_token(), started_at: clock::instant() }
    }

    /// It ends the programs that are started with it.
    pub fn token(&self) -> CancellationToken {
        self.stop.clone()
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.is_cancelled()
    }

    /// Looks for the user's signals, and says whether they or the system want the run to stop.
    pub fn poll(&self) -> bool {
        let store = &self.run.store;
        if self.are_all_paused() && !store.is_signalled(Signal::Pause) {
            // Only so that onlookers see it coming. The pause itself does not depend on this.
            let _ = store.signal(Signal::Pause);
        }
        store.is_signalled(Signal::Stop) || cancel::is_signalled()
    }

    /// Whether new work may start.
    pub fn may_start(&self) -> Flow {
        if self.is_stopped() {
            return Err(Halt::stopped());
        }
        if self.run.store.is_signalled(Signal::Pause) || self.run.is_taken_over() || self.are_all_paused() {
            return Err(Halt::paused());
        }
        Ok(())
    }

    /// A stop cuts it short.
    pub fn sleep(&self, time: Duration) {
        let end = Instant::now() + time;
        while !self.is_stopped() && Instant::now() < end {
            std::thread::sleep(end.saturating_duration_since(Instant::now()).min(threads::POLL));
        }
    }

    /// Tries until it has a lock that another run holds, or is stopped.
    pub fn wait_for(&self, try_take: impl Fn() -> Result<Option<Lock>>) -> Flow<Lock> {
        while !self.is_stopped() {
            if let Some(lock) = try_take()? {
                return Ok(lock);
            }
        }
        Err(Halt::stopped())
    }

    fn are_all_paused(&self) -> bool {
        were_all_paused_since(&self.run.host, &self.started_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn pausing_all_runs_spares_those_that_start_later_and_a_stop_outranks_it() {
        let shop = Shop::new("");
        let run = shop.run("demo");
        let earlier = Signals::new(&run);
        assert_eq!(earlier.may_start(), Ok(()));

        pause_all(&run.host).unwrap();
        std::thread::sleep(Duration::from_millis(2));
        assert_eq!(Signals::new(&run).may_start(), Ok(()));
        assert_eq!(earlier.may_start(), Err(Halt::paused()));

        earlier.stop();
        assert_eq!(earlier.may_start(), Err(Halt::stopped()));
    }
}
