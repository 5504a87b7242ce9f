//! Everything that changes a run, a repository's settings or the user's plugins.
//!
//! A change to a run is an [`Operation`]: it has the run to itself, stores its intent before it changes anything,
//! and can be cancelled. If its process dies, [`recovery`] finishes or undoes it.

pub mod access;
pub mod adjust;
pub mod branch_check;
pub mod consult;
pub mod control;
pub mod discard;
pub mod doctor;
pub mod init;
pub mod merge;
mod merge_commit;
pub mod never_again;
pub mod own_branch;
mod passing_run;
mod plugin_sharing;
pub mod plugin_tables;
pub mod plugin_trials;
pub mod plugins;
pub mod pr_feedback;
pub mod preview;
pub mod pull_request;
pub mod recovery;
pub mod redo;
pub mod reload;
pub mod removal;
pub mod replay;
pub mod requests;
pub mod rewind;
pub mod seen;
pub mod settings;
pub mod shell;
pub mod start;
pub mod takeover;
pub mod update;
pub mod waivers;

use std::time::{Duration, Instant};

use crate::exec::Masks;
use crate::repository::{Operation, OwnRun, Repository};
use crate::run::operation::{OperationFiles, OperationKind, OperationLock};
use crate::run::{Run, RunName};
use crate::sys::{Action, Code, Problem, Result, Suggestion, cancel, fail_points, log};

/// How long one operation waits for another on the same run. Most take a moment, but a merge's checks may take an hour.
const PATIENCE: Duration = Duration::from_secs(10);

/// Carries out an operation on a run or a folder that exists.
pub fn perform<T>(
    repository: &Repository,
    name: &str,
    kind: OperationKind,
    work: impl FnOnce(&Operation) -> Result<T>,
) -> Result<T> {
    if !repository.has(name) {
        return Err(repository.not_found(name));
    }
    perform_as(repository, &RunName::parse(name)?, kind, work)
}

/// The same for one of Tripdeck's own runs, as it is once the operation has it.
pub fn perform_on<T>(
    repository: &Repository,
    name: &str,
    kind: OperationKind,
    work: impl FnOnce(&Operation, &OwnRun) -> Result<T>,
) -> Result<T> {
    perform(repository, name, kind, |operation| work(operation, &repository.own(name)?))
}

/// The same for a name that no run may have yet.
pub fn perform_as<T>(
    repository: &Repository,
    name: &RunName,
    kind: OperationKind,
    work: impl FnOnce(&Operation) -> Result<T>,
) -> Result<T> {
    let files = OperationFiles::of(&repository.git.common_dir, name);
    let held = lock(&files)?;
    recovery::one(repository, &files)?;
    files.clear_cancel()?;
    if let Ok(Some(run)) = repository.find_own(name) {
        log_to(&run);
    }

    fail_points::enter_operation(kind.noun());
    let operation = Operation::begin(repository, files, held, kind)?;
    tracing::info!("The {} begins, in process {}", kind.noun(), std::process::id());
    let outcome = match work(&operation) {
        // How its git or its check failed is beside the point.
        Err(_) if operation.is_cancelled() => Err(operation.cancelled()),
        outcome => outcome,
    };
    match &outcome {
        Ok(_) => tracing::info!("The {} is done", kind.noun()),
        Err(problem) => tracing::warn!("The {} was not done: {problem}", kind.noun()),
    }
    outcome
}

fn log_to(run: &Run) {
    log::write_to(run.store.log(), Masks::of(run).output);
}

/// Waits for the operation that has the run, if that ends soon.
fn lock(operation: &OperationFiles) -> Result<OperationLock> {
    let deadline = Instant::now() + PATIENCE;
    let name = &operation.name;
    loop {
        if let Some(lock) = operation.try_lock()? {
            return Ok(lock);
        }
        if cancel::is_signalled() {
            return Err(Problem::new(Code::Cancelled, "It was cancelled before it began."));
        }
        if Instant::now() > deadline {
            let what = operation.in_progress().map_or("last operation", |record| record.kind.noun());
            return Err(Problem::new(
                Code::Held,
                format!("The {what} of `{name}` is still in progress, so nothing was done."),
            )
            .hint("Try again when it has finished, or stop it.")
            .suggest(Suggestion::act(Action::Stop, name)));
        }
    }
}

pub fn check_not_taken_over(run: &Run) -> Result<()> {
    if !run.is_taken_over() {
        return Ok(());
    }
    Err(Problem::refused(format!("You have the worktree of `{}`.", run.name()))
        .hint("Hand it back first.")
        .suggest(Suggestion::act(Action::Handback, run.name())))
}

fn check_own_worktree(run: &Run, hint: &str) -> Result<()> {
    if run.record.in_place {
        return Err(Problem::refused(format!("`{}` runs in your own checkout.", run.name())).hint(hint));
    }
    Ok(())
}

fn check_has_worktrees(run: &Run) -> Result<()> {
    if run.lanes().iter().all(|lane| lane.has_worktree()) {
        return Ok(());
    }
    Err(Problem::new(Code::NotFound, format!("`{}` has no worktree.", run.name()))
        .hint("Restore the run to bring it back.")
        .suggest(Suggestion::act(Action::Restore, run.name())))
}
