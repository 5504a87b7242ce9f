//! Puts one question to an agent, which reads a checkout of its own in the usual sandbox. No run is stored.

use std::path::Path;
use std::sync::Arc;

use tripdeck_agents::Watchdog;
use tripdeck_protocol::{Consultation, Documents};

use super::passing_run;
use super::start::{self, NewRun};
use crate::checks::Benches;
use crate::exec::{Executor, Halt, Spent};
use crate::plugins::PluginGate;
use crate::repository::Repository;
use crate::run::{Depth, Layout, Record, Run};
use crate::storage::{Storage, StorageHooks};
use crate::sys::{Result, threads};
use crate::turn::{TurnHooks, Turns};
use crate::worktree::{Worktrees, scratch};

/// The layout of a consultation's descriptor. It has no documents, and adds nothing to its turn.
pub struct Bare;

impl Layout for Bare {
    fn needed_roles<'a>(&self, _: &'a Record) -> Vec<&'a str> {
        Vec::new()
    }

    fn read_documents(&self, _: &Run, _: &Path, _: Depth) -> Result<Documents> {
        Ok(Documents::new())
    }
}

impl StorageHooks for Bare {}
impl TurnHooks for Bare {}

/// Returns the answer, and what that took. The agent sees the code of `HEAD`.
pub fn ask(repository: &Repository, new: NewRun, consultation: &Consultation) -> Result<(String, Spent)> {
    let Repository { engine, git, .. } = repository;
    let (base, _) = start::starting_point(git, None)?;
    passing_run::with_own(repository, new, base, engine.snapshot(&git.root, None)?, |run| {
        engine.check_config(&run.config)?;
        run.check_trust()?;
        run.agent(consultation.role).command()?;

        let executor = Arc::new(Executor::new(run)?);
        let worktrees = Worktrees::open(&executor)?;
        worktrees.first().lane.write_excludes()?;
        worktrees.first().move_head(run.record.base.clone());
        let _watchdog = Watchdog::start(None);
        let storage = Storage::new(&worktrees, &Bare);
        let benches = Benches::new(&worktrees);
        let plugins = PluginGate::new(run);
        let turns = Turns::new(&storage, &benches, &plugins, &Bare)?;

        let hear = || {
            if executor.signals.poll() {
                executor.signals.stop();
            }
        };
        let outcome = threads::watched(hear, || turns.consult(&consultation.turn()));
        scratch::remove_now(worktrees.first())?;
        // There is no run to resume, or to grant anything to.
        let work = outcome.map_err(|halt| Halt {
            reason: halt.reason.replace("then resume", "then ask again"),
            suggestions: Vec::new(),
            ..halt
        })?;
        Ok((consultation.answer_in(&work).to_owned(), executor.budget.spent()))
    })
}
