//! Finishes or undoes the operations whose processes have died.

use std::time::SystemTime;

use super::{discard, log_to, merge_commit, removal, requests, start};
use crate::repository::Repository;
use crate::run::operation::{Intent, OperationFiles, OperationRecord};
use crate::run::store::FORMAT_VERSION;
use crate::sys::{Problem, Result, files};
use crate::worktree;

/// One that fails here is tried again, and reported, by the next operation on its run.
pub fn all(repository: &Repository) {
    for operation in OperationFiles::abandoned(&repository.git.common_dir) {
        if let Ok(Some(_held)) = operation.try_lock() {
            let _ = one(repository, &operation);
        }
    }
}

/// Needs the lock that `operation` names.
pub(super) fn one(repository: &Repository, operation: &OperationFiles) -> Result<()> {
    let path = operation.record_path();
    let Some(bytes) = files::read(&path)? else { return Ok(()) };
    let name = &operation.name;
    // One that is not JSON was cut short by a power cut. Only those without an intent can be.
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if json["version"].as_u64().is_some_and(|version| version > FORMAT_VERSION.into()) {
        return Err(Problem::refused(format!("A newer Tripdeck left an operation on `{name}` unfinished."))
            .hint("Upgrade Tripdeck. Nothing was changed."));
    }

    if let Ok(OperationRecord { kind, intent: Some(intent), .. }) = serde_json::from_value(json) {
        if let Ok(Some(run)) = repository.find_own(name) {
            log_to(&run);
        }
        tracing::warn!("The {} was cut short, and is now finished or undone", kind.noun());
        // The others leave a state that the user can go on from, and may fail for good reasons.
        let must_succeed = matches!(intent, Intent::Start(_) | Intent::Merge(_));
        if let Err(problem) = settle(&repository.in_primary(), operation, intent) {
            tracing::error!("That failed: {problem}");
            if must_succeed {
                let cause = format!(
                    "The last {} of `{name}` was interrupted, and cannot be cleaned up. {}",
                    kind.noun(),
                    problem.message
                );
                return Err(Problem { message: cause, ..problem }.hint(format!(
                    "Fix that and try again, or clean up by hand and delete {}.",
                    path.display()
                )));
            }
        }
    }
    files::remove(&path)
}

fn settle(repository: &Repository, operation: &OperationFiles, intent: Intent) -> Result<()> {
    let name = &operation.name;
    let run = || repository.own(name);
    match intent {
        Intent::Start(pending) => start::recover(repository, &pending),
        Intent::Enqueue { requests, goes_on } => requests::finish_enqueuing(&*run()?, &requests, goes_on),
        Intent::CheckMerge => {
            let run = run()?;
            let _lock = run.lock()?;
            run.lanes().iter().try_for_each(worktree::scratch::remove)
        }
        Intent::Merge(pending) => {
            merge_commit::recover(&*run()?, &pending, operation.last_beat().unwrap_or_else(SystemTime::now))
                .map(drop)
        }
        Intent::Remove => {
            let run = run()?;
            let _lock = run.lock()?;
            worktree::removal::remove_all(&run).map(drop)
        }
        Intent::Restore => {
            let run = run()?;
            let _lock = run.lock()?;
            removal::bring_back(&run)
        }
        Intent::Discard { kept_in, saved_ref } => discard::recover(repository, name, &kept_in, &saved_ref),
    }
}
