//! Interrupts running plugins at a steady beat, and sleeps while none runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

pub(crate) const TICK: Duration = Duration::from_millis(10);

/// Its thread lasts as long as the process.
#[derive(Clone)]
pub(crate) struct Clock {
    thread: Thread,
    calls: Arc<AtomicUsize>,
}

/// Keeps the clock going until it is dropped.
pub(crate) struct Ticking<'a>(&'a AtomicUsize);

impl Clock {
    pub fn start(engine: Engine) -> std::io::Result<Self> {
        let calls = Arc::new(AtomicUsize::new(0));
        let in_flight = Arc::clone(&calls);
        let thread = thread::Builder::new().name("plugin clock".to_owned()).spawn(move || {
            loop {
                while in_flight.load(Ordering::SeqCst) == 0 {
                    thread::park();
                }
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        })?;
        Ok(Self { thread: thread.thread().clone(), calls })
    }

    pub fn run(&self) -> Ticking<'_> {
        self.calls.fetch_add(1, Ordering::SeqCst);
        self.thread.unpark();
        Ticking(&self.calls)
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}
