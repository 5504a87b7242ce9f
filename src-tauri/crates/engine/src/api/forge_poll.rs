//! Reads open pull requests for a window on another machine, whose own timer would keep an idle connection busy.
//!
//! What is read is stored with the run, and so reaches the window like any other change.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::ops::pr_feedback;
use crate::query::list;
use crate::repository::Repository;
use crate::wire::Status;

/// As often as the window reads those of its own machine.
const EVERY: Duration = Duration::from_secs(180);

/// It ends when it is dropped.
pub struct ForgePoll {
    _running: Sender<()>,
}

impl ForgePoll {
    pub fn start(repository: Repository) -> Self {
        let (running, ended) = mpsc::channel();
        std::thread::spawn(move || {
            read_all(&repository);
            while ended.recv_timeout(EVERY) == Err(RecvTimeoutError::Timeout) {
                read_all(&repository);
            }
        });
        Self { _running: running }
    }
}

fn read_all(repository: &Repository) {
    let runs = list::runs(repository).unwrap_or_default().into_iter();
    for run in
        runs.filter(|run| run.status == Status::Done && run.pull_request.is_some() && run.merged.is_none())
    {
        // The user hears of a failure when they open its comments.
        let _ = repository.own(&run.name).and_then(|run| pr_feedback::read(&run));
    }
}
