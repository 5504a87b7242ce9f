//! Reading that is begun before the page can ask for it, while the web view starts.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// `None` once it has ended.
type Reads<T> = Option<HashMap<String, JoinHandle<T>>>;

pub struct Ahead<T>(Mutex<Reads<T>>);

impl<T: Send + 'static> Ahead<T> {
    pub fn new() -> Self {
        Self(Mutex::new(Some(HashMap::new())))
    }

    fn reads(&self) -> MutexGuard<'_, Reads<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, key: String, read: impl FnOnce() -> T + Send + 'static) {
        if let Some(reads) = self.reads().as_mut() {
            // Without a thread, the page's own call does the reading.
            reads.extend(thread::Builder::new().spawn(read).map(|thread| (key, thread)));
        }
    }

    /// Waits for this read alone, and hands it out once.
    pub fn take(&self, key: &str) -> Option<T> {
        let thread = self.reads().as_mut()?.remove(key)?;
        thread.join().ok()
    }

    /// Leaves a read that is still going on for a later call.
    pub fn take_if_done(&self, key: &str) -> Option<T> {
        let is_done = self.reads().as_ref()?.get(key)?.is_finished();
        if is_done { self.take(key) } else { None }
    }

    /// Drops what was not taken, and begins no more.
    pub fn end(&self) {
        *self.reads() = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_is_handed_out_once_and_waits_for_no_other() {
        let (ahead, (release, held)) = (Ahead::new(), std::sync::mpsc::channel());
        ahead.begin("slow".into(), move || held.recv().unwrap());
        ahead.begin("quick".into(), || 1);
        assert_eq!([ahead.take("quick"), ahead.take("quick")], [Some(1), None]);
        assert_eq!(ahead.take_if_done("slow"), None);
        release.send(2).unwrap();
        while !ahead.reads().as_ref().unwrap()["slow"].is_finished() {
            thread::yield_now();
        }
        assert_eq!([ahead.take_if_done("slow"), ahead.take("slow")], [Some(2), None]);
    }

    #[test]
    fn nothing_is_handed_out_after_the_end() {
        let ahead = Ahead::new();
        ahead.begin("early".into(), || 1);
        ahead.end();
        ahead.begin("late".into(), || 2);
        assert_eq!([ahead.take("early"), ahead.take("late")], [None, None]);
    }
}
