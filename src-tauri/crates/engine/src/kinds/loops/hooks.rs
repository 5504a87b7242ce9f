//! What a loop adds to its runner: its locks, and what its branch and the user's checkout hold.

use std::sync::Mutex;
use std::time::SystemTime;

use tripdeck_git::CommitId;
use tripdeck_protocol::loops::{self, LoopFacts, slice_ids};
use tripdeck_protocol::{Facts, Request, Step};

use super::lock::LoopLock;
use super::{LoopProgress, names_loop};
use crate::run::Run;
use crate::runner::RunnerHooks;
use crate::storage::StorageHooks;
use crate::sys::{Result, threads};
use crate::turn::TurnHooks;
use crate::worktree::{Worktree, Worktrees, users_checkout};

pub(super) fn enter(run: &Run) -> Result<Box<dyn RunnerHooks>> {
    Ok(Box::new(LoopHooks { lock: LoopLock::take(run)?, history: Mutex::default() }))
}

struct LoopHooks {
    lock: LoopLock,
    /// Of the branch up to its `head`.
    history: Mutex<LoopFacts>,
}

/// Only the commits since the last call are read.
fn extend_history(known: &mut LoopFacts, worktree: &Worktree) -> Result<()> {
    let lane = &worktree.lane;
    let head = worktree.head();
    if known.head == head.as_str() {
        return Ok(());
    }
    if !worktree.objects.contains(&head, &CommitId::new(&known.head)) {
        let messages = lane.git.messages_with(&head, "slice(")?;
        let sliced = messages.iter().flat_map(|message| slice_ids(message)).map(str::to_owned).collect();
        *known = LoopFacts { sliced, head: lane.fork()?.start.to_string(), ..LoopFacts::default() };
    }
    for commit in worktree.objects.history(&head, &CommitId::new(&known.head))?.into_iter().rev() {
        known.sliced.extend(slice_ids(&commit.message).map(str::to_owned));
        if names_loop(&commit, &lane.run) {
            known.products.push(commit.id.to_string());
        }
    }
    known.head = head.to_string();
    Ok(())
}

impl StorageHooks for LoopHooks {
    fn add_facts(&self, worktrees: &Worktrees, facts: &mut Facts) -> Result<()> {
        let mut known = threads::lock(&self.history);
        extend_history(&mut known, worktrees.first())?;
        facts.mailbox.sliced = known.sliced.clone();
        facts.mailbox.products = known.products.clone();
        facts.mailbox.head = known.head.clone();
        facts.mailbox.uncommitted = users_checkout::users_edits(worktrees.first());
        Ok(())
    }

    fn after_writing(&self, run: &Run, step: &Step) -> Result<()> {
        run.store.update(|progress: &mut LoopProgress| {
            if !step.message.is_empty() {
                // From here on git has the mailbox, and another branch may have another.
                progress.logged = None;
            } else if let Some(log) = step.writes.get(loops::LOG) {
                progress.logged = loops::last_iteration(log);
            }
        })
    }
}

impl TurnHooks for LoopHooks {
    fn beat(&self) {
        self.lock.beat();
    }
}

impl RunnerHooks for LoopHooks {
    fn last_beat(&self) -> Option<SystemTime> {
        self.lock.last_beat
    }

    /// These differ only in whether the loop has shipped.
    fn in_other_words(&self, request: &Request) -> Option<Request> {
        match request.clone() {
            Request::Followup { text } => Some(Request::Revise { text }),
            Request::Revise { text } => Some(Request::Followup { text }),
            _ => None,
        }
    }
}
