//! Slow work on a lane's scratch checkouts, done one thing after the other away from the runner's thread.

use std::thread::JoinHandle;

use super::Lane;
use crate::Result;
use crate::run::Run;

#[derive(Default)]
pub(super) struct Errands(Option<JoinHandle<Result<()>>>);

impl Errands {
    /// Waits for them all, and returns how the last one ended.
    pub fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl Lane {
    /// The errand is given the commit with the accepted work.
    pub fn send(&self, errand: impl FnOnce(&Run, &str) -> Result<()> + Send + 'static) {
        let (earlier, run, accepted) = (self.errands.take(), self.run.clone(), self.accepted());
        self.errands.set(Errands(Some(std::thread::spawn(move || {
            // Each starts from whatever it finds.
            let _ = earlier.finish();
            errand(&run, &accepted)
        }))));
    }

    /// Waits for them all while the turns go on, and returns the message of the last one if it failed.
    pub async fn await_errands(&self) -> std::result::Result<(), String> {
        let errands = self.errands.take();
        let ended = tokio::task::spawn_blocking(|| errands.finish().map_err(|problem| problem.message)).await;
        ended.unwrap_or_else(|error| Err(error.to_string()))
    }
}
