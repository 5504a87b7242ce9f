//! Removes a run's worktrees, and brings them back.

use super::perform_on;
use crate::repository::{Operation, Repository};
use crate::run::Run;
use crate::run::operation::{Intent, OperationKind};
use crate::sys::{Action, Problem, Result, Suggestion};
use crate::wire::{Convert, Removal};
use crate::worktree::{removal, restoration};

pub fn remove(repository: &Repository, name: &str) -> Result<Removal> {
    // The folder that this was asked from may be the one that goes.
    perform_on(&repository.in_primary(), name, OperationKind::Remove, |operation, run| {
        if run.record.in_place {
            return Err(Problem::refused(format!(
                "`{name}` runs in your own checkout, and has no worktree to remove."
            ))
            .hint("Discard the run instead.")
            .suggest(Suggestion::act(Action::Discard, name)));
        }
        let _run = run.lock()?;
        operation.step("Saving the files that git does not track, and removing the worktree.")?;
        Ok(to_the_end(operation, Intent::Remove, || removal::remove_all(run))?.convert())
    })
}

pub fn restore(repository: &Repository, name: &str) -> Result<()> {
    perform_on(repository, name, OperationKind::Restore, |operation, run| {
        let _run = run.lock()?;
        operation.step("Checking the worktree out again.")?;
        to_the_end(operation, Intent::Restore, || {
            // Only the checkout is slow, and nothing that was kept has been put back by then.
            if operation.is_cancelled() && restoration::abandon(run)? {
                return Err(operation.cancelled());
            }
            bring_back(run)
        })
    })
}

pub(super) fn bring_back(run: &Run) -> Result<()> {
    restoration::restore_all(run)?;
    run.documents().restore_missing()
}

/// For work that must not stay half done. If a cancel ends one of its gits, it is called once more.
pub(super) fn to_the_end<T>(
    operation: &Operation,
    intent: Intent,
    work: impl Fn() -> Result<T>,
) -> Result<T> {
    operation.with_intent(intent, || {
        work().or_else(|problem| if operation.is_cancelled() { work() } else { Err(problem) })
    })
}
