//! The engine's code is synchronous. Each program that it waits for has a runtime of its own, so no git call can
//! delay another's time-out or a stop.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::ScopedJoinHandle;
use std::time::Duration;

use super::{Code, Problem, Result};

/// How often a watcher looks for a signal file.
pub const POLL: Duration = Duration::from_millis(100);

/// A panic in another thread ends the process anyway, so its lock is taken as it is.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime
        .map_err(|error| Problem::new(Code::System, format!("No program can be started: {error}.")))?;
    Ok(runtime.block_on(future))
}

/// Does `work`, while another thread calls `watch` every [`POLL`].
pub fn watched<T>(mut watch: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            watch();
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                watch();
            }
        });
        let _working = working;
        work()
    })
}
