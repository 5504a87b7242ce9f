//! Puts one question to an agent, which reads a checkout of its own in the usual sandbox. No run is stored.

use std::path::Path;
use std::sync::Arc;

use tripdeck_agents::Watchdog;
use tripdeck_protocol::{Consultation, Documents, Submission, Turn};

use super::passing_run;
use super::start::{self, NewRun};
use crate::checks::Benches;
use crate::config::Trust;
use crate::exec::{Executor, Halt, Spent};
use crate::plugins::{PluginGate, pin};
use crate::repository::Repository;
use crate::run::past::Outcome;
use crate::run::{CodePlace, Depth, Descriptor, DocumentPlace, Layout, Record, Run};
use crate::storage::{Storage, StorageHooks};
use crate::sys::{Result, clock, threads};
use crate::turn::{TurnHooks, Turns};
use crate::worktree::{Worktrees, scratch};

/// The kind that a consultation's cost is stored under.
pub const KIND: &str = "tasks";

/// Says why an answer is sent back, from more than its text.
pub type Check<'a> = &'a (dyn Fn(&str) -> Result<Option<String>> + Sync);

/// `builder` is the title of its role, and `prompts` has its `NAME/turn.md`.
pub const fn descriptor(
    consultation: &'static Consultation,
    builder: &'static str,
    prompts: &'static [(&'static str, &'static str)],
) -> Descriptor {
    Descriptor {
        protocol: consultation,
        roles: &[],
        builder,
        documents: DocumentPlace::Workspace,
        code: CodePlace::Branch,
        prompts,
        asking_tasks: &[],
        screenshot_tasks: &[],
        building_tasks: &[],
        judging_tasks: &[],
        layout: &Bare,
    }
}

/// A consultation has no documents.
struct Bare;

impl Layout for Bare {
    fn needed_roles<'a>(&self, _: &'a Record) -> Vec<&'a str> {
        Vec::new()
    }

    fn read_documents(&self, _: &Run, _: &Path, _: Depth) -> Result<Documents> {
        Ok(Documents::new())
    }
}

impl StorageHooks for Bare {}

struct Checked<'a>(&'a Consultation, Check<'a>);

impl StorageHooks for Checked<'_> {}

impl TurnHooks for Checked<'_> {
    fn faults(&self, _: &Turn, work: &Submission) -> Result<Vec<String>> {
        let Self(consultation, check) = self;
        check(consultation.answer_in(work)).map(Vec::from_iter)
    }
}

/// Returns the answer, and what that took. The agent sees the code of `HEAD`.
pub fn ask(repository: &Repository, new: NewRun, consultation: &Consultation) -> Result<(String, Spent)> {
    ask_checked(repository, &repository.git.root, new, consultation, &|_| Ok(None))
}

/// The same for an answer that must also pass `check`. `home` has the settings.
pub fn ask_checked(
    repository: &Repository,
    home: &Path,
    new: NewRun,
    consultation: &Consultation,
    check: Check,
) -> Result<(String, Spent)> {
    let started_at = clock::instant();
    let Repository { engine, git, .. } = repository;
    let (base, _) = start::starting_point(git, None)?;
    passing_run::with_own(repository, new, base, engine.snapshot(home, None)?, |run| {
        engine.check_config(home, &run.config)?;
        run.check_trust()?;
        Trust::of(&engine.host, home).check(&engine.project_config(home)?)?;
        run.agent(consultation.role).command()?;

        let executor = Arc::new(Executor::new(run)?);
        let worktrees = Worktrees::open(&executor)?;
        worktrees.first().lane.write_excludes()?;
        worktrees.first().move_head(run.record.base.clone());
        let _watchdog = Watchdog::start(None);
        let storage = Storage::new(&worktrees, &Bare);
        let benches = Benches::new(&worktrees);
        pin::copy_to(&run.host, &run.record.settings.plugins, &run.store.plugins())?;
        let plugins = PluginGate::new(run);
        let hooks = Checked(consultation, check);
        let turns = Turns::new(&storage, &benches, &plugins, &hooks)?;

        let hear = || {
            if executor.signals.poll() {
                executor.signals.stop();
            }
        };
        let outcome = threads::watched(hear, || turns.consult(&consultation.turn()));
        let spent = executor.budget.spent();
        store_cost(&git.common_dir, started_at, &spent)?;
        scratch::remove_now(worktrees.first())?;
        // There is no run to resume, or to grant anything to.
        let work = outcome.map_err(|halt| Halt {
            reason: halt.reason.replace("then resume", "then ask again"),
            suggestions: Vec::new(),
            ..halt
        })?;
        Ok((consultation.answer_in(&work).to_owned(), spent))
    })
}

/// Also of one that brought no answer.
fn store_cost(common_dir: &Path, started_at: String, spent: &Spent) -> Result<()> {
    let outcome = Outcome {
        name: "_proposals".to_owned(),
        kind: KIND.to_owned(),
        costs: Vec::from_iter(spent.usd.map(|usd| (started_at.clone(), usd))),
        is_cost_estimated: spent.is_estimate,
        last_without_cost: spent.is_partial.then(|| started_at.clone()),
        updated_at: clock::instant(),
        started_at,
        ..Outcome::default()
    };
    outcome.store(common_dir)
}
