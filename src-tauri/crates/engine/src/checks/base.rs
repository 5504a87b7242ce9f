//! A check that fails on the base too is the user's question, and costs no iteration.

use tripdeck_git::CommitId;
use tripdeck_protocol::CheckResult;
use tripdeck_protocol::text::listed;

use super::detached;
use super::scope::Scope;
use crate::exec::{AttemptLog, Flow, Halt};
use crate::run::records::Checked;
use crate::run::{Lane, Needs};
use crate::worktree::Worktree;

/// The failed checks that end in the same way on the base. One that ends otherwise there has the run's change to blame.
pub(super) fn failing_alike(
    worktree: &Worktree,
    providers: &[Worktree],
    results: &[CheckResult],
    scope: &Scope,
    known: &mut Checked,
    log: &AttemptLog,
) -> Flow<Vec<String>> {
    // The trial would see a provider's change, and blame the base for it.
    for provider in providers {
        if provider.survey()?.tree != provider.objects.tree_of(&*provider.lane.diff_base()?)? {
            return Ok(Vec::new());
        }
    }
    let is_doubtful = |result: &&CheckResult| {
        let check = worktree.lane.config.checks.get(&result.name);
        result.failure.is_some()
            && check.is_some_and(|check| check.try_on_base != Some(false))
            && !known.to_fix.contains(&result.name)
    };
    let mut failed: Vec<&CheckResult> = results.iter().filter(is_doubtful).collect();

    // What the user was asked about may have been fixed since.
    known.on_base.retain(|name, _| !known.doubted.contains(name));
    let untried: Vec<&String> =
        failed.iter().map(|result| &result.name).filter(|name| !known.on_base.contains_key(*name)).collect();
    if !untried.is_empty() {
        log.note(&format!("What failed is tried on the base, {:.10}.", scope.base));
        let there = detached::run(worktree, &scope.base, &untried, scope, log)?;
        known.on_base.extend(there.into_iter().map(|result| (result.name, result.failure)));
    }
    failed.retain(|result| known.on_base.get(&result.name) == Some(&result.failure));
    Ok(failed.into_iter().map(|result| result.name.clone()).collect())
}

pub(super) fn question(lane: &Lane, names: &[String], base: &CommitId, first: &CheckResult) -> Halt {
    let names: Vec<String> = lane.prefixed(names).iter().map(|name| format!("`{name}`")).collect();
    let reason = format!(
        "{} fails on the base, {base:.10}, too, so no iteration was spent on it. {}\n\
         Approve to have the agents fix it. Or fix the base and update the run, or fix the machine and resume.",
        listed(&names),
        first.complaint()
    );
    Halt::waiting(Needs::Base, reason)
}
