//! A run's threads, and where comments belong in a diff.

use tripdeck_protocol::Comment;

use crate::run::anchor::{self, Ends};
use crate::run::{Run, records, threads};
use crate::sys::Result;
use crate::wire::{Anchor, Convert, Thread, ThreadState};

pub fn all(run: &Run) -> Result<Vec<Thread>> {
    let stored = threads::all(run)?;
    // A run whose branch is gone still has its threads.
    let ends = if stored.is_empty() { None } else { Ends::of(run).ok() };
    stored.into_iter().map(|thread| describe(run, thread, ends.as_ref())).collect()
}

fn describe(run: &Run, thread: records::Thread, ends: Option<&Ends>) -> Result<Thread> {
    let state = match (thread.is_resolved, thread.awaits_answer()) {
        (true, _) => ThreadState::Resolved,
        (false, true) => ThreadState::Unanswered,
        (false, false) => ThreadState::Answered,
    };
    let anchor = match ends {
        _ if !thread.is_on_code => None,
        Some(ends) => Some(anchor::locate(run, &thread.comment, ends)?.convert()),
        None => Some(Anchor { path: thread.comment.on.clone(), lines: None, is_changed: false }),
    };
    Ok(Thread { id: thread.id, comment: thread.comment, anchor, messages: thread.messages.convert(), state })
}

pub fn locate(run: &Run, from: String, to: String, comments: &[Comment]) -> Result<Vec<Anchor>> {
    let ends = Ends { from, to };
    comments.iter().map(|comment| Ok(anchor::locate(run, comment, &ends)?.convert())).collect()
}
