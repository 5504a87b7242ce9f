//! Slow work on a lane's scratch checkouts, done one job after the other while the turns go on.

use std::sync::Mutex;
use std::thread::JoinHandle;

use crate::sys::Result;
use crate::sys::threads::lock;

#[derive(Default)]
pub struct Background(Mutex<Option<JoinHandle<Result<()>>>>);

fn join(job: Option<JoinHandle<Result<()>>>) -> Result<()> {
    job.map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

impl Background {
    pub fn start(&self, job: impl FnOnce() -> Result<()> + Send + 'static) {
        let mut last = lock(&self.0);
        let earlier = last.take();
        *last = Some(std::thread::spawn(move || {
            // Each starts from whatever it finds.
            let _ = join(earlier);
            job()
        }));
    }

    /// Waits for them all, and returns how the last one ended.
    pub fn finish(&self) -> Result<()> {
        let mut last = lock(&self.0);
        join(last.take())
    }
}
