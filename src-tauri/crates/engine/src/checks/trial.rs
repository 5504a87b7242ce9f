//! Runs the set-up and the checks on the untouched base, in a new checkout, and says how each has ended.

use std::time::{Duration, Instant};

use tripdeck_evidence::Outcome;
use tripdeck_git::{CommitId, ObjectId};

use super::bench::{Bench, Benches};
use super::clean::{CleanCheckout, Destination, Learned, SET_UP, State};
use super::isolation::Replaced;
use super::lazy_log::LazyLog;
use crate::exec::{Cause, Flow, Halt, LAST_LINES};
use crate::run::{Lane, Needs};
use crate::sys::threads::lock;
use crate::worktree::{Worktree, check_has_run, scratch};

/// The settings of tools whose hooks install what they need when they first run.
const HOOK_MANAGERS: [&str; 5] =
    [".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", "lefthook.yaml", ".husky"];

/// Those settings in a commit, if the user has hooks.
pub(super) fn hook_settings(worktree: &Worktree, commit: &CommitId) -> Vec<ObjectId> {
    let objects = &worktree.objects;
    if !objects.has_hooks() {
        return Vec::new();
    }
    HOOK_MANAGERS.iter().filter_map(|name| objects.entry(commit, name)).collect()
}

/// How the set-up or a check has ended.
pub struct Tried {
    pub outcome: Outcome,
    pub took: Duration,
    /// The tracked files that it has changed.
    pub edited: Vec<String>,
    /// The question, if it has failed after the sandbox refused it something.
    pub refusal: Option<Halt>,
}

impl Tried {
    pub fn is_set_up(&self) -> bool {
        self.outcome.check == SET_UP
    }

    fn of(name: &str, work: impl FnOnce() -> Flow<Outcome>) -> Flow<Self> {
        let began = Instant::now();
        let (outcome, refusal) = match work() {
            Ok(outcome) => (outcome, None),
            Err(halt) if halt.cause == Cause::Waiting(Needs::Access) => {
                let failure = Some("was refused something".to_owned());
                (Outcome { check: name.to_owned(), failure, ..Outcome::default() }, Some(halt))
            }
            Err(halt) => return Err(halt),
        };
        Ok(Self { outcome, took: began.elapsed(), edited: Vec::new(), refusal })
    }
}

/// Whoever wants to know. A halt of theirs ends the trial.
pub trait Onlooker {
    fn begins(&self, _line: &str) -> Flow {
        Ok(())
    }

    fn ended(&self, _lane: &Lane, _tried: Tried) -> Flow {
        Ok(())
    }

    /// Whether later runs need not try this base again.
    fn is_content(&self) -> bool {
        true
    }

    /// `question` is about a hook that cannot run.
    fn hook_failed(&self, _question: Halt) -> Flow {
        Ok(())
    }
}

pub(super) struct BaseTrial<'a> {
    pub benches: &'a Benches<'a>,
    pub log: &'a LazyLog<'a>,
    /// Where the hosts go, if it may reach any.
    pub learned: Option<&'a Learned>,
    /// Whether these commands have never run here. Then no cache may hide a host.
    pub is_first: bool,
    pub onlooker: &'a dyn Onlooker,
}

impl BaseTrial<'_> {
    /// Says whether every set-up has passed, so that the checks could run.
    pub fn run(&self) -> Flow<bool> {
        let Self { benches, log, .. } = *self;
        let worktrees = benches.worktrees.all();
        let mut all = Vec::new();
        for worktree in worktrees {
            all.push(Replaced { lane: &worktree.lane, commit: worktree.lane.diff_base()? });
            // Each lane sees the others' checkouts, in which agents' code may be.
            scratch::remove_clean(&worktree.lane)?;
        }
        let mut checkouts = lock(&benches.checkouts);
        checkouts.fill_with(State::default);
        benches.home.begin_anew(!(self.is_first && self.learned.is_some()))?;

        let mut is_whole = true;
        for ((worktree, state), Replaced { commit, .. }) in
            worktrees.iter().zip(checkouts.iter_mut()).zip(&all)
        {
            let mut bench = Bench::between(benches, worktree, commit, commit, log)?;
            bench.tables.clone_from(&worktree.lane.config.checks);
            let mut checkout = CleanCheckout::new(worktree, &benches.home, state);
            checkout.learned = self.learned;
            checkout.asks = true;
            if self.set_up(&bench, &mut checkout, &all)? {
                self.check(&bench, &checkout, &all)?;
                self.try_hook(&bench, &checkout, commit)?;
            } else {
                is_whole = false;
            }
            checkout.state.built = Some(bench.base_tree.clone());
        }
        Ok(is_whole)
    }

    /// Says whether it has passed.
    fn set_up(&self, bench: &Bench, checkout: &mut CleanCheckout, all: &[Replaced]) -> Flow<bool> {
        let lane = &bench.worktree.lane;
        lane.config.worktree.setup.iter().try_for_each(|line| self.onlooker.begins(line))?;
        let to = Destination { commit: &bench.base, dependencies: &bench.base_tree, is_real: true };
        let passed = || Outcome { check: SET_UP.to_owned(), ..Outcome::default() };
        let tried =
            Tried::of(SET_UP, || Ok(checkout.move_to(&to, all, self.log.get()?)?.unwrap_or_else(passed)))?;
        let has_passed = tried.outcome.failure.is_none();
        self.onlooker.ended(lane, tried)?;
        Ok(has_passed)
    }

    fn check(&self, bench: &Bench, checkout: &CleanCheckout, all: &[Replaced]) -> Flow {
        for (name, check) in bench.tables.iter().filter(|(_, check)| check.try_on_base != Some(false)) {
            self.onlooker.begins(&check.line())?;
            let tried = Tried::of(name, || bench.run_on_base(checkout, name, all))?;
            let edited = checkout.undo_edits(&bench.base)?;
            // A later lane's pass would stand for the lanes before it as they are now.
            if edited.is_empty() && tried.refusal.is_none() && bench.providers.is_empty() {
                bench.remember_on_base(&tried.outcome)?;
            }
            self.onlooker.ended(&bench.worktree.lane, Tried { edited, ..tried })?;
        }
        Ok(())
    }

    /// With nothing staged it has nothing to reject, but it shows what it needs.
    fn try_hook(&self, bench: &Bench, checkout: &CleanCheckout, commit: &CommitId) -> Flow {
        let worktree = bench.worktree;
        let is_managed = !hook_settings(worktree, commit).is_empty();
        let Some(program) = (self.is_first && is_managed).then(|| checkout.hook()).transpose()?.flatten()
        else {
            return Ok(());
        };
        let launcher = &worktree.executor.launcher;
        let ran = launcher.run_logged(&program, "git hook run pre-commit", self.log.get()?)?;
        let has_failed = launcher.failure(ran.ending)?.is_some();
        checkout.undo_edits(commit)?;
        let said =
            if ran.output.trim().is_empty() { String::new() } else { self.log.get()?.last_words(LAST_LINES) };
        check_has_run(&worktree.lane, "pre-commit", has_failed, &said)
            .or_else(|question| self.onlooker.hook_failed(question))
    }
}
