//! Takes a merged run out of its base again, with one new commit. Its branch keeps the work.

use super::lock_repositories;
use super::plan::Plan;
use crate::landing::approval::{self, Approved};
use crate::landing::{MergeSearch, Target, message};
use crate::ops::perform_on;
use crate::repository::Repository;
use crate::run::Lane;
use crate::run::operation::OperationKind;
use crate::sys::{Problem, Result};
use crate::wire::{Convert, Merged};

/// Answers with the commit that reverts it.
pub fn revert(repository: &Repository, name: &str) -> Result<Merged> {
    perform_on(repository, name, OperationKind::Revert, |operation, run| {
        approval::check_has_branch(run)?;
        let _run = run.lock()?;
        // Those that others depend on come first, and so go last.
        let lanes = run.lanes().into_iter().rev().map(|lane| Ok(Approved { tip: lane.tip()?, lane }));
        let lanes = lanes.collect::<Result<Vec<_>>>()?;
        let _repositories = lock_repositories(operation, &lanes)?;

        let mut plans = Vec::new();
        for approved in &lanes {
            let lane = &approved.lane;
            let target = Target::of(lane, lane.finish()?.merged.map(|merged| merged.into).as_deref())?;
            plans.extend(Plan::reverting(approved, target, message_for(lane)?)?);
        }
        for plan in &plans {
            operation.announce(&plan.description()?)?;
            plan.check_revert(operation)?;
        }
        plans.iter().try_for_each(Plan::check_unmoved)?;
        let commits = plans.iter().map(|plan| plan.commit(operation)).collect::<Result<Vec<_>>>()?;
        match commits.into_iter().next() {
            Some(commit) => Ok(commit.convert()),
            None => Err(not_there(&run.first_lane())?),
        }
    })
}

fn message_for(lane: &Lane) -> Result<String> {
    let merge = lane.finish()?.merged.and_then(|merged| lane.git.objects.read_commit(&merged.commit?).ok());
    let name = lane.run.name();
    Ok(match merge {
        Some(commit) => format!(
            "Revert \"{}\"\n\nThis reverts commit {}, of the run {name}.",
            commit.subject(),
            commit.id
        ),
        None => format!("Revert \"{}\"\n\nThis reverts the run {name}.", message::of(&lane.run)?.subject),
    })
}

fn not_there(lane: &Lane) -> Result<Problem> {
    let name = lane.run.name();
    Ok(match MergeSearch::new(lane)?.merged(&lane.tip()?)? {
        Some(merged) => Problem::refused(format!(
            "`{name}` is merged on the remote, and {} does not have that yet.",
            merged.into
        ))
        .hint(format!("Pull {} first.", merged.into)),
        None => Problem::refused(format!("`{name}` is not merged, so there is nothing to revert.")),
    })
}
