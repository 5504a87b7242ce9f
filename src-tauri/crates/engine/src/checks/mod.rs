//! The runner runs the checks itself, in a clean checkout of the commit. An agent's word that they pass is not evidence.

mod base;
mod bench;
pub mod branch;
mod clean;
mod command;
pub mod evidence;
pub mod ground;
mod home;
mod isolation;
mod lane;
mod lazy_log;
mod merged;
mod passes;
mod produced;
pub mod race;
mod reuse;
pub mod scenarios;
mod trial;
pub mod waived;

use tripdeck_protocol::CheckResult;

pub use bench::Benches;
pub use merged::{Failures, MergedTree, check_merged};
pub use trial::{Onlooker, Tried};

use crate::exec::{AttemptLog, Flow, NewAttempt};
use crate::plugins::PluginGate;
use crate::storage::{Storage, user_edits};
use crate::sys::Result;

/// Runs every lane's checks, and saves the results as the step that is due.
pub fn run(storage: &Storage, benches: &Benches, plugins: &PluginGate, id: &str) -> Flow {
    let worktrees: Vec<_> = storage.worktrees.all().iter().collect();
    let Some(place) = user_edits::wait_to_start(storage, None, &worktrees)? else { return Ok(()) };
    let log = storage.executor.begin(NewAttempt::chore(id, "checks", "Run the checks"))?;

    let mut results = Vec::new();
    for worktree in worktrees {
        let checks = lane::LaneChecks { benches, plugins, worktree, id, log: &log };
        let own = log.end_on_halt(checks.run())?;
        results.extend(own.into_iter().map(|result| CheckResult { repo: worktree.lane.id.repo(), ..result }));
    }
    end_log(&log, &results)?;
    drop(place);
    if results.iter().all(|result| result.failure.is_none()) {
        results.extend(evidence::demand_failing_test(storage, benches)?);
    }

    storage.due()?;
    let step = storage.ask(|protocol, documents, facts| protocol.checked(documents, facts, &results))?;
    storage.save_documents(&step, None)
}

/// Ends a log as accepted, or as failed with each failure.
pub fn end_log(log: &AttemptLog, results: &[CheckResult]) -> Result<()> {
    let failure = |result: &CheckResult| Some(format!("{}: {}", result.name, result.failure.as_ref()?));
    log.end_with(&results.iter().filter_map(failure).collect::<Vec<_>>())
}
