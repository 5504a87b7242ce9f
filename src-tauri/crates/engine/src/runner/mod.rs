//! The runner: one detached process for each run, which has the run's lock and turns the cycle.
//!
//! It asks the protocol what is due, has that done, and asks again. It knows a kind only through [`RunnerHooks`].
//!
//! Whatever a run's own worktree has of unfinished work is saved as a patch and dropped when the runner halts or,
//! if it was killed, when the next one starts. The user's checkout is never cleared.

mod branch_ops;
mod ending;
mod evidence;
mod gates;
mod orphan_guard;
pub mod preview;
pub mod process;
mod recovery;
mod requests;

use std::time::SystemTime;

use tripdeck_protocol::{Access, Chore, Next, Request, Turn};

use crate::checks::evidence::Extent;
use crate::checks::{self, Benches, ground};
use crate::exec::{Cause, Flow, Halt};
use crate::landing::pull_request;
use crate::plugins::PluginGate;
use crate::run::records::{CrashMarker, Notes};
use crate::run::{Lane, Needs, Run};
use crate::storage::{Storage, user_edits};
use crate::sys::{Code, Result, Suggestion, fail_points};
use crate::turn::{TurnHooks, Turns, questions, replies};
use crate::worktree::{scratch, setup, users_checkout};
use orphan_guard::OrphanGuard;

/// What a kind adds to its runner. It lives for as long as that has the run.
pub trait RunnerHooks: TurnHooks {
    /// When the last runner in the user's checkout was last seen alive.
    fn last_beat(&self) -> Option<SystemTime> {
        None
    }

    /// Clears away what a killed runner left of this kind's in a lane.
    fn recover(&self, _lane: &Lane) -> Result<()> {
        Ok(())
    }

    /// What asks for the same, should the run have moved on since a request was accepted.
    fn in_other_words(&self, _request: &Request) -> Option<Request> {
        None
    }

    /// Does a chore other than the checks, and saves its step.
    fn do_chore(&self, _storage: &Storage, id: &str, _chore: Chore) -> Flow {
        Err(unknown_chore(id))
    }

    /// The run is done, and nothing works in its worktrees any more.
    fn finish(&self, _storage: &Storage) -> Flow {
        Ok(())
    }
}

/// Makes a kind's hooks for a run. It fails with [`Code::Held`] if another process has something that the run needs.
pub type Enter = fn(&Run) -> Result<Box<dyn RunnerHooks>>;

struct Runner<'a> {
    storage: &'a Storage<'a>,
    plugins: &'a PluginGate,
    hooks: &'a dyn RunnerHooks,
}

impl Runner<'_> {
    /// `Ok` means done.
    fn run(&self) -> Flow {
        let mut outcome = self.with_worktrees(|| self.cycle());
        if ground::may_help(self.storage.executor, &outcome)?
            && self.with_worktrees(|| ground::after_refusal(&Benches::new(self.storage.worktrees)))?
        {
            outcome = self.with_worktrees(|| self.cycle());
        }
        outcome?;
        pull_request::push_if_owed(self.storage.run).map_err(|problem| match problem.code {
            Code::Question => Halt::waiting(Needs::Policy, problem.message),
            _ => problem.into(),
        })?;
        self.hooks.finish(self.storage)
    }

    /// Saves the user's requests, and starts no turn.
    fn take_requests(&self) -> Flow {
        self.with_worktrees(|| {
            self.storage.due()?;
            while requests::take_oldest(self.storage, self.hooks)? || self.log_notes()? {}
            Ok(())
        })
    }

    /// Has the worktrees for the length of `work`, and leaves them clean.
    fn with_worktrees<T>(&self, work: impl FnOnce() -> Flow<T>) -> Flow<T> {
        let worktrees = self.storage.worktrees;
        let store = &self.storage.run.store;
        let _guard = OrphanGuard::begin(self.storage.executor)?;
        recovery::take_charge(self.storage, self.hooks)?;

        let outcome = work();

        store.reserve().free();
        worktrees.workdir().stash_changes("unfinished", None)?;
        for worktree in worktrees.all() {
            scratch::remove_now(worktree)?;
            users_checkout::end_visit(worktree, None)?;
            worktree.leave()?;
        }
        store.remove::<CrashMarker>()?;
        outcome
    }

    fn cycle(&self) -> Flow {
        let storage = self.storage;
        let benches = Benches::new(storage.worktrees);
        let turns = Turns::new(storage, &benches, self.plugins, self.hooks)?;
        let mut has_looked_for_merge = false;
        let mut has_tried_base = false;
        let mut asked_authors = Vec::new();
        loop {
            if storage.executor.signals.is_stopped() {
                return Err(Halt::stopped());
            }
            let next = storage.due()?;
            announce(&next);
            // A run whose plugin is broken pays for no turn.
            self.plugins.plugins()?;
            // An update may be the very answer to a base that cannot be set up.
            let moves_branch = requests::moves_branch(&storage.run.store)?;
            if !has_tried_base && (access_of(&next).is_some() || self.needs_set_up()?) {
                storage.worktrees.own().try_for_each(setup::begin)?;
                if !moves_branch {
                    has_tried_base = true;
                    ground::before_work(&benches)?;
                }
            }
            let has_set_up = match self.set_up() {
                Err(halt) if moves_branch && matches!(halt.cause, Cause::Blocked(_)) => false,
                outcome => outcome?,
            };
            if has_set_up || self.log_notes()? || requests::take_oldest(storage, self.hooks)? {
                continue;
            }
            if checks::waived::let_lapse(storage.run)? {
                continue;
            }

            if let Some(access) = access_of(&next)
                && user_edits::clear_worktrees(storage, access != Access::Read)?
            {
                continue;
            }
            if builds_on_code(&next) && !has_looked_for_merge {
                has_looked_for_merge = true;
                if branch_ops::queue_landed_bases(storage)? {
                    continue;
                }
            }

            if evidence::is_owed(storage, &next)? {
                self.judge(&benches, &turns, next)?;
                continue;
            }
            if evidence::send_back_unheard(storage, &next)? {
                continue;
            }
            evidence::hold_if_disputed(storage, &next)?;

            match next {
                Next::Step(step) => gates::pass(storage, self.plugins, &step)?,
                Next::Turns(batch) => self.take_turns(&turns, batch)?,
                Next::Chore(id, Chore::Checks) => {
                    begin_work(storage, Access::Read)?;
                    checks::run(storage, &benches, self.plugins, &id)?;
                    users_checkout::end_visit(storage.worktrees.first(), None)?;
                }
                Next::Chore(id, Chore::Trial(entrants)) => {
                    begin_work(storage, Access::Read)?;
                    checks::race::run(storage, &benches, self.plugins, &id, &entrants)?;
                }
                Next::Chore(id, chore) => self.hooks.do_chore(storage, &id, chore)?,
                Next::Wait(question, reason) => return Err(Halt::waiting(question.into(), reason)),
                Next::Blocked(question, reason) => {
                    return Err(Halt::new(
                        Cause::Blocked(question.map_or(Needs::Resume, Needs::from)),
                        reason,
                    ));
                }
                Next::AtLimit(question, key, reason) => {
                    let raise =
                        Suggestion::RaiseLimit { run: storage.run.name().to_string(), key: key.to_owned() };
                    return Err(Halt::new(Cause::Blocked(question.into()), reason).suggest(raise));
                }
                Next::Refused(reason, remedies) => return Err(Halt::refused(reason, remedies)),
                Next::Idle(reason) => return Err(Halt::new(Cause::Idle, reason)),
                Next::Done => {
                    if !requests::ask_for_answers(storage.run, &mut asked_authors)? {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Gives the code its verdict: beside the turns that are due where it can, and otherwise first.
    fn judge(&self, benches: &Benches, turns: &Turns, next: Next) -> Flow {
        let storage = self.storage;
        if user_edits::clear_worktrees(storage, false)? {
            return Ok(());
        }
        begin_work(storage, Access::Read)?;
        users_checkout::end_visit(storage.worktrees.first(), None)?;
        match next {
            Next::Turns(batch) if evidence::can_run_beside(&batch) => {
                evidence::judge_beside(storage, benches, || self.take_turns(turns, batch))
            }
            _ => checks::evidence::judge(storage, benches, Extent::Verdict),
        }
    }

    fn needs_set_up(&self) -> Result<bool> {
        self.storage
            .worktrees
            .own()
            .try_fold(false, |any, worktree| Ok(any || setup::is_due(&worktree.lane)?))
    }

    /// Says whether any worktree needed it.
    fn set_up(&self) -> Flow<bool> {
        let mut any = false;
        for worktree in self.storage.worktrees.own() {
            if setup::is_due(&worktree.lane)? {
                self.storage.worktrees.begin_work(Access::Write)?;
                setup::set_up_worktree(worktree)?;
                any = true;
            }
        }
        Ok(any)
    }

    fn take_turns(&self, turns: &Turns, batch: Vec<Turn>) -> Flow {
        let batch = questions::with_optional_outputs(self.storage.run, batch)?;
        let batch = replies::with_owed(self.storage.run, batch)?;
        begin_work(self.storage, widest_access(&batch))?;
        let outcome = turns.run(&batch);
        users_checkout::end_visit(self.storage.worktrees.first(), None)?;
        if outcome.as_ref().is_err_and(Halt::lets_others_publish) {
            self.storage.due()?;
            self.log_notes()?;
        }
        outcome
    }

    /// Says whether there were any.
    fn log_notes(&self) -> Flow<bool> {
        let store = &self.storage.run.store;
        let Some(Notes(notes)) = store.get()? else { return Ok(false) };
        let step = self.storage.ask(|protocol, documents, facts| protocol.noted(documents, facts, &notes))?;
        self.storage.save_documents(&step, Some(&store.path_of::<Notes>()))?;
        Ok(true)
    }
}

/// Call this before programs of the project's or an agent's start in the worktrees.
pub fn begin_work(storage: &Storage, access: Access) -> Flow {
    storage.executor.signals.may_start()?;
    storage.run.store.reserve().keep()?;
    storage.worktrees.begin_work(access)?;
    users_checkout::begin_visit(storage.worktrees.first(), access)
}

pub fn unknown_chore(id: &str) -> Halt {
    Halt::blocked(format!("This kind of run has nothing that does `{id}`."))
}

fn announce(next: &Next) {
    let id = match next {
        Next::Step(step) => &step.id,
        Next::Turns(turns) => turns.first().map_or("", |turn| &turn.id),
        Next::Chore(id, _) => id,
        _ => "the end",
    };
    tracing::debug!("Due: {id}");
    fail_points::enter(id);
}

fn widest_access(batch: &[Turn]) -> Access {
    batch.iter().map(|turn| turn.access).max().unwrap_or(Access::Read)
}

/// `None` if no program is due.
fn access_of(next: &Next) -> Option<Access> {
    match next {
        Next::Turns(batch) => Some(widest_access(batch)),
        Next::Chore(..) => Some(Access::Run),
        _ => None,
    }
}

/// Whether what is due should start from the base as it is now, if the run's earlier work is merged there.
fn builds_on_code(next: &Next) -> bool {
    match next {
        Next::Turns(batch) => batch.iter().all(|turn| turn.merges.is_none()),
        Next::Chore(_, chore) => *chore == Chore::Checks,
        _ => false,
    }
}
