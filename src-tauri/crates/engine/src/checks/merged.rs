//! Checks the tree that a merge would give, before any branch has it.

use std::sync::Arc;

use tripdeck_agents::Watchdog;
use tripdeck_evidence::Purpose;
use tripdeck_git::CommitId;
use tripdeck_protocol::CheckResult;

use super::bench::{Bench, Benches};
use super::lazy_log::LazyLog;
use super::{base, ground};
use crate::exec::{AttemptLog, Executor, Flow, NewAttempt};
use crate::plugins::PluginGate;
use crate::run::Lane;
use crate::run::records::Checked;
use crate::sys::Result;
use crate::worktree::{Worktree, Worktrees, restoration, scratch};

const ID: &str = "merge-checks";

pub struct MergedTree<'a> {
    pub lane: &'a Lane,
    pub base: &'a CommitId,
    /// A commit on no branch, with that tree.
    pub commit: &'a CommitId,
    /// Whether the plugins' validators must see the run's code too.
    pub needs_validators: bool,
}

#[derive(Default)]
pub struct Failures {
    pub results: Vec<CheckResult>,
    /// Whether the base fails in just that way without the change.
    pub are_the_bases: bool,
}

/// Needs the run's lock.
pub fn check_merged(merged: &MergedTree) -> Result<Failures> {
    let run = &merged.lane.run;
    run.store.clear_signals()?;
    // Its checks may use the other lanes' code.
    if run.lanes().len() > 1 {
        restoration::restore_all(run)?;
    }
    let executor = Arc::new(Executor::new(run)?);
    let worktrees = Worktrees::open(&executor)?;
    let _watchdog = Watchdog::start(None);
    let _place = executor.wait_to_start(None, || Ok(()))?;

    let log = executor.begin(NewAttempt::chore(ID, "checks", "Check the merged tree"))?;
    let outcome = log.end_on_halt(run_all(&worktrees, merged, &log));
    worktrees.all().iter().try_for_each(scratch::remove_now)?;
    let failures = outcome?;
    super::end_log(&log, &failures.results)?;
    Ok(failures)
}

fn run_all(worktrees: &Worktrees, merged: &MergedTree, log: &Arc<AttemptLog>) -> Flow<Failures> {
    worktrees.all().iter().try_for_each(Worktree::load)?;
    let worktree = worktrees.get(&merged.lane.id).unwrap_or(worktrees.first());
    let lane = &worktree.lane;
    let mut results = Vec::new();
    let benches = Benches::new(worktrees);
    let log = LazyLog::begun(&worktree.executor, log);
    if merged.needs_validators {
        let plugins = PluginGate::new(&lane.run);
        if plugins.plugins()?.sees_checks() {
            let own = Bench::of(&benches, worktree, &log)?;
            own.show_to_plugins(&ground::around(&benches, &log, || own.run_all(Purpose::Change))?)?;
        }
        results.extend(plugins.check(lane, &worktree.accepted(), ID)?);
    }
    let bench = Bench::between(&benches, worktree, merged.base, merged.commit, &log)?;
    let outcomes = ground::around(&benches, &log, || bench.run_all(Purpose::Change))?;
    let alike = base::failing_alike(&bench, worktrees.all(), &outcomes, &Checked::default())?;
    results.extend(outcomes.into_iter().map(|outcome| bench.result(outcome)));
    results.retain(|result| result.failure.is_some());
    Ok(Failures { are_the_bases: alike.len() == results.len(), results })
}
