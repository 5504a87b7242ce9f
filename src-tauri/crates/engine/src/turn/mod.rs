//! Runs turns side by side, each on a thread of its own until its output is accepted and saved.
//!
//! ```text
//! brief → run the agent → inspect → validate → record → secrets, junk, plugins, disputes → save
//!   ↑ feedback                          │                           │
//!   └───────────────────────────────────┴───────────────────────────┘
//! ```
//!
//! A thread has the lock on the worktrees for all but its programs and its waits.

mod admission;
mod attempt;
mod call_gate;
mod disputes;
mod entries;
mod input;
mod junk;
mod outbox;
mod permissions;
mod prompt;
mod publish;
pub mod questions;
pub mod replies;
mod retries;
mod review;
mod scenarios;
mod stand_in;
mod task;
mod tools;
mod unfinished;
pub mod workdir;

use std::collections::HashMap;
use std::sync::Mutex;

use tripdeck_git::CommitId;
use tripdeck_protocol::{Place, Submission, Turn};

pub use prompt::Prompts;
pub(crate) use prompt::templates;
pub use tools::Tools;

use crate::checks::Benches;
use crate::exec::{Flow, Halt};
use crate::plugins::PluginGate;
use crate::run::Lane;
use crate::run::store::Accepted;
use crate::storage::{Storage, StorageHooks};
use crate::sys::Result;
use crate::sys::threads::{self, lock};
use crate::worktree::Worktrees;
use publish::Publisher;

/// What a kind adds to its turns.
pub trait TurnHooks: StorageHooks {
    fn before_batch(&self, _worktrees: &Worktrees, _turns: &[Turn]) {}

    /// If this succeeds, [`Self::after_turn`] follows however the turn ends.
    fn before_turn(&self, _lane: &Lane, _turn: &Turn) -> Flow {
        Ok(())
    }

    /// Why work that the protocol accepts is sent back all the same.
    fn faults(&self, _turn: &Turn, _work: &Submission) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn after_turn(&self, _lane: &Lane, _turn: &Turn) -> Result<()> {
        Ok(())
    }

    /// The run's processes are alive. This is called several times a second, and when an agent ends.
    fn beat(&self) {}
}

pub struct Turns<'a> {
    storage: &'a Storage<'a>,
    benches: &'a Benches<'a>,
    plugins: &'a PluginGate,
    hooks: &'a dyn TurnHooks,
    prompts: Prompts,
    /// Feedback for the first attempt of a turn that must be repeated.
    owed_feedback: Mutex<HashMap<String, Vec<String>>>,
}

/// How a turn stands among the others of its batch.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Company {
    /// Another turn has the same folder, so a stray change has no known author.
    shares_folder: bool,
    /// Another turn writes to the worktree, so this one is saved after the batch.
    is_behind_writer: bool,
}

impl Company {
    fn of(turn: &Turn, batch: &[Turn]) -> Self {
        let meets = |other: &&Turn| {
            other.id != turn.id && (other.repo == turn.repo || other.repo.is_none() || turn.repo.is_none())
        };
        let others = || batch.iter().filter(meets);
        Self {
            shares_folder: turn.place == Place::Worktree
                && others().any(|other| other.place == Place::Worktree),
            is_behind_writer: others().any(writes_worktree),
        }
    }
}

fn writes_worktree(turn: &Turn) -> bool {
    turn.place == Place::Worktree && turn.access.keeps_changes()
}

impl<'a> Turns<'a> {
    pub fn new(
        storage: &'a Storage<'a>,
        benches: &'a Benches<'a>,
        plugins: &'a PluginGate,
        hooks: &'a dyn TurnHooks,
    ) -> Result<Self> {
        let run = storage.run;
        let prompts = Prompts::new(run.kind.prompts, &run.record.settings.prompts)?;
        Ok(Self { storage, benches, plugins, hooks, prompts, owed_feedback: Mutex::default() })
    }

    /// One turn's failure ends no other, since their work is paid for.
    pub fn run(&self, batch: &[Turn]) -> Flow {
        let worktrees = self.storage.worktrees;
        self.hooks.before_batch(worktrees, batch);
        // Every scratch checkout has the code that the batch began with, whichever turn is saved first.
        let commits: Vec<CommitId> = worktrees.all().iter().map(|worktree| worktree.accepted()).collect();
        let outcomes: Vec<Flow<Option<Accepted>>> = std::thread::scope(|scope| {
            let start = |turn| {
                let commits = &commits;
                scope.spawn(move || self.run_turn(turn, Company::of(turn, batch), commits))
            };
            let running: Vec<_> = batch.iter().map(start).collect();
            running.into_iter().map(threads::join).collect()
        });
        workdir::clear_after_batch(worktrees)?;

        let has_writer_finished =
            batch.iter().zip(&outcomes).all(|(turn, outcome)| outcome.is_ok() || !writes_worktree(turn));
        let mut halts: Vec<Halt> =
            outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()).collect();
        for accepted in outcomes.into_iter().flatten().flatten() {
            // Code that was meant to go on top of the writer's waits for it, in its record.
            let lacks_writer = !has_writer_finished && !accepted.work.changed.is_empty();
            if lacks_writer || !halts.iter().all(Halt::lets_others_publish) {
                continue;
            }
            match self.publisher().publish_recorded(&accepted, false) {
                Ok(feedback) => {
                    lock(&self.owed_feedback).insert(accepted.turn.id, Vec::from_iter(feedback));
                }
                Err(halt) => halts.push(halt),
            }
        }
        halts.into_iter().rev().max_by_key(Halt::rank).map_or(Ok(()), Err)
    }

    /// Has one turn taken, and returns what it has handed in. Nothing is published.
    pub fn consult(&self, turn: &Turn) -> Flow<Submission> {
        let commits: Vec<CommitId> =
            self.storage.worktrees.all().iter().map(|worktree| worktree.accepted()).collect();
        let accepted =
            self.run_turn(turn, Company { shares_folder: false, is_behind_writer: true }, &commits)?;
        Ok(accepted.map(|accepted| accepted.work).unwrap_or_default())
    }

    fn publisher(&self) -> Publisher<'a> {
        Publisher { storage: self.storage, plugins: self.plugins }
    }

    /// Returns the accepted turn if it is to be saved after the batch.
    fn run_turn(&self, turn: &Turn, company: Company, commits: &[CommitId]) -> Flow<Option<Accepted>> {
        let _span = tracing::info_span!("turn", id = turn.id).entered();
        let lane = &self.storage.worktrees.main_of(turn).lane;
        self.hooks.before_turn(lane, turn)?;
        let outcome = self.finish_turn(turn, company, commits);
        self.hooks.after_turn(lane, turn)?;
        outcome
    }

    fn finish_turn(&self, turn: &Turn, company: Company, commits: &[CommitId]) -> Flow<Option<Accepted>> {
        let worktrees = self.storage.worktrees;
        let mut feedback = lock(&self.owed_feedback).remove(&turn.id).unwrap_or_default();
        if let Some(accepted) = self.publisher().recorded(turn)? {
            if company.is_behind_writer {
                return Ok(Some(accepted));
            }
            let _worktrees = worktrees.lock();
            let goes_on_here = writes_worktree(turn) && !company.shares_folder;
            let Some(reason) = self.publisher().publish_recorded(&accepted, goes_on_here)? else {
                return Ok(None);
            };
            feedback = vec![reason];
        }

        self.storage.executor.may_spend()?;
        let workdir = workdir::open(worktrees, turn, commits)?;
        let task = task::Task { turns: self, turn, workdir: &workdir, company };
        let outcome = retries::until_accepted(&task, feedback);
        if outcome.is_err() {
            let _worktrees = worktrees.lock();
            task.clear_workdir(None)?;
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use tripdeck_protocol::Access;

    use super::*;
    use crate::testing::turn;

    #[test]
    fn a_turn_has_company_only_in_its_own_repository() {
        let in_repo = |id, access, repo: &str| Turn { repo: Some(repo.to_owned()), ..turn(id, access) };
        let batch = [
            in_repo("api", Access::Write, "api"),
            in_repo("web", Access::Write, "web"),
            Turn { place: Place::Scratch, ..turn("review", Access::Read) },
        ];
        let company = |index: usize| Company::of(&batch[index], &batch);
        assert_eq!(company(0), Company { shares_folder: false, is_behind_writer: false });
        assert_eq!(company(2), Company { shares_folder: false, is_behind_writer: true });

        let readers = [turn("one", Access::Read), turn("two", Access::Read)];
        assert_eq!(
            Company::of(&readers[0], &readers),
            Company { shares_folder: true, is_behind_writer: false }
        );
    }
}
