//! Moves the branch that a lane is merged into, and records that. One that is cut short is recorded or undone.

use std::cell::OnceCell;
use std::path::Path;
use std::time::{Duration, SystemTime};

use tripdeck_git::{Checkout, CommitId, Landing};

use crate::exec::Executor;
use crate::landing::MergeSearch;
use crate::repository::Operation;
use crate::run::operation::{Intent, PendingMerge};
use crate::run::records::{Finish, Merged};
use crate::run::{Lane, Run, Store};
use crate::sys::{Code, Problem, Result, clock, fail_points, files};
use crate::worktree::{AtMerge, Hooks, submodules};

/// Git may write for a moment after the last sign of life of the process that started it.
const GRACE: Duration = Duration::from_secs(2);

pub(super) fn make(operation: &Operation, run: &Run, pending: &PendingMerge) -> Result<Merged> {
    let lane = lane_of(run, pending)?;
    operation.step(&format!("Committing on {}.", pending.into))?;
    operation.intend(Intent::Merge(Box::new(pending.clone())))?;
    let outcome = match commit(&lane, pending) {
        Ok(commit) => Ok(record(&lane, pending, commit)?),
        // Its gits were ended at any point, even after the commit.
        Err(problem) if operation.is_cancelled() => recover(run, pending, SystemTime::now())?.ok_or(problem),
        Err(problem) => Err(problem),
    };
    operation.settle()?;
    outcome
}

fn lane_of(run: &Run, pending: &PendingMerge) -> Result<Lane> {
    let found = run.lanes().into_iter().find(|lane| lane.id == pending.lane);
    found.ok_or_else(|| {
        Problem::new(Code::NotFound, format!("`{}` has no lane {}.", run.name(), pending.lane))
    })
}

fn landing<'a>(lane: &'a Lane, pending: &'a PendingMerge, rescued: &'a Path) -> Landing<'a> {
    Landing {
        checkout: &pending.checkout,
        objects: &lane.git.objects,
        branch: &pending.into,
        base: &pending.base,
        tree: &pending.tree,
        history: pending.has_history.then_some(&pending.tip),
        message: &pending.message,
        rescued,
    }
}

fn commit(lane: &Lane, pending: &PendingMerge) -> Result<CommitId> {
    let executor = Executor::new(&lane.run)?;
    let _lock = Store::lock_worktrees(&lane.git.common_dir)?;
    let commit = || {
        if pending.is_temporary {
            lane.git.worktrees().remove(&pending.checkout)?;
            lane.git.worktrees().add_again(&pending.checkout, &pending.into)?;
            fail_points::reach("checked out", &pending.checkout);
        }
        submodules::give_commits(lane, &pending.base, &pending.tree, &pending.checkout)?;
        let checkout =
            Checkout { is_users: true, index: None, ..lane.bare_checkout(pending.checkout.clone()) };
        let hooks = Hooks { executor: &executor, lane, checkout: &checkout, users: Some(&pending.base) };
        let hooks = AtMerge { hooks, halt: OnceCell::new(), is_users_message: pending.is_users_message };
        let made = landing(lane, pending, &lane.run.store.saved().new_path("merge")).commit(&hooks);
        fail_points::reach("merged in", &pending.checkout);
        made.map_err(|error| {
            let mut problem = Problem::from(error).hint("Nothing was merged. Fix that, and merge again.");
            problem.suggestions.extend(hooks.halt.into_inner().into_iter().flat_map(|halt| halt.suggestions));
            problem
        })
    };
    let outcome = commit();
    remove_temporary(lane, pending)?;
    outcome
}

/// While it is there, the user cannot check the branch out.
fn remove_temporary(lane: &Lane, pending: &PendingMerge) -> Result<()> {
    if pending.is_temporary {
        lane.git.worktrees().remove(&pending.checkout)?;
        files::remove_if_empty(&pending.checkout.with_file_name(""));
    }
    Ok(())
}

/// `death` is when the merge's process was last seen alive. Returns the merge, if its commit was made.
pub(super) fn recover(run: &Run, pending: &PendingMerge, death: SystemTime) -> Result<Option<Merged>> {
    let lane = lane_of(run, pending)?;
    let lock = Store::lock_worktrees(&lane.git.common_dir)?;
    let rescued = run.store.saved().new_path("merge");
    let cleared = landing(&lane, pending, &rescued).recover(pending.since - files::CLOCK_LAG..=death + GRACE);
    let made = if pending.is_temporary || !pending.checkout.exists() {
        // Its checkout may be half made, or gone.
        let has_tree = |tip: &CommitId| lane.git.objects.tree_of(tip).is_ok_and(|tree| tree == pending.tree);
        lane.git.refs.branch(&pending.into).filter(|tip| *tip != pending.base && has_tree(tip))
    } else {
        cleared?
    };
    remove_temporary(&lane, pending)?;
    drop(lock);
    made.map(|commit| record(&lane, pending, commit)).transpose()
}

fn record(lane: &Lane, pending: &PendingMerge, commit: CommitId) -> Result<Merged> {
    let merged = Merged { into: pending.into.clone(), commit: Some(commit) };
    let finish = lane.finish()?;
    if pending.is_revert {
        // Git says that it is reverted. This only tells a run that was merged by hand from one that never was.
        if finish.merged.is_none() {
            let merged = Some(Merged { into: pending.into.clone(), commit: None });
            lane.store.put(&Finish {
                merged,
                merged_here: true,
                merged_at: Some(pending.tip.clone()),
                merged_from: Some(lane.diff_base()?),
                ..finish
            })?;
        }
        return Ok(merged);
    }
    if finish.merged.as_ref() != Some(&merged) {
        lane.store.put(&Finish {
            landings: MergeSearch::new(lane)?.landings_in_base()?,
            merged: Some(merged.clone()),
            merged_here: true,
            merged_on: Some(clock::instant()),
            merged_at: Some(pending.tip.clone()),
            merged_from: Some(lane.diff_base()?),
            failed_merge: None,
            ..finish
        })?;
    }
    lane.git.set_ref(&lane.landed_ref(), &pending.tip)?;
    if !pending.has_history && lane.git.refs.branch(&lane.branch).is_some() {
        // Git's configuration may be locked. All that is lost then is that `git branch -d` needs -D.
        let _ = lane.git.mark_merged_by(&lane.branch, &lane.landed_ref());
    }
    Ok(merged)
}
