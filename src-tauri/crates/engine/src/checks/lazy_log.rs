//! The log of work that may turn out to need no program. It takes one of the machine's places only if it does.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::exec::{AttemptLog, Executor, Flow, NewAttempt};
use crate::sys::Lock;

pub(super) struct LazyLog<'a> {
    executor: &'a Executor,
    id: &'a str,
    title: &'a str,
    begun: OnceCell<(Arc<AttemptLog>, Option<Lock>)>,
}

impl<'a> LazyLog<'a> {
    pub fn new(executor: &'a Executor, title: &'a str) -> Self {
        Self::named(executor, "evidence", title)
    }

    pub fn named(executor: &'a Executor, id: &'a str, title: &'a str) -> Self {
        Self { executor, id, title, begun: OnceCell::new() }
    }

    /// For a caller that has a place, and ends the log itself.
    pub fn begun(executor: &'a Executor, log: &Arc<AttemptLog>) -> Self {
        Self { executor, id: "", title: "", begun: (log.clone(), None).into() }
    }

    pub fn get(&self) -> Flow<&AttemptLog> {
        if let Some((log, _)) = self.begun.get() {
            return Ok(log);
        }
        let place = self.executor.wait_to_start(None, || Ok(()))?;
        let log = self.executor.begin(NewAttempt::chore(self.id, self.id, self.title))?;
        Ok(&self.begun.get_or_init(|| (log, Some(place))).0)
    }

    pub fn end<T>(&self, outcome: Flow<T>) -> Flow<T> {
        let Some((log, _)) = self.begun.get() else { return outcome };
        let value = log.end_on_halt(outcome)?;
        log.end_with(&[])?;
        Ok(value)
    }
}
