//! The checks on a commit that belongs to no run.

use std::sync::Arc;

use tripdeck_agents::Watchdog;
use tripdeck_git::CommitId;
use tripdeck_protocol::CheckResult;

use super::bench::{Bench, Benches};
use super::evidence::{Extent, examine};
use super::ground;
use super::lazy_log::LazyLog;
use super::trial::Onlooker;
use crate::exec::{Executor, Halt};
use crate::run::Run;
use crate::run::evidence::RunEvidence;
use crate::run::records::Judged;
use crate::sys::{Result, threads};
use crate::worktree::{Worktrees, scratch};

/// `run` is stored nowhere, and only has the base and the settings. Returns the evidence, and the checks that fail.
pub fn judge(run: &Run, commit: &CommitId) -> Result<(RunEvidence, Vec<CheckResult>)> {
    let executor = Arc::new(Executor::new(run)?);
    let worktrees = Worktrees::open(&executor)?;
    let worktree = worktrees.first();
    worktree.lane.write_excludes()?;
    let _watchdog = Watchdog::start(None);

    let benches = Benches::new(&worktrees);
    let log = LazyLog::new(&executor, "Judge the branch");
    let bench = Bench::between(&benches, worktree, &run.record.base, commit, &log)?;
    if bench.tree == bench.base_tree {
        return Ok(Default::default());
    }
    let examined = log.end(ground::around(&benches, &log, || examine(&bench, Extent::Verdict)));
    scratch::remove_now(worktree)?;
    // There is no run to grant anything to.
    Ok(match examined.map_err(|halt| Halt { suggestions: Vec::new(), ..halt })? {
        Ok((evidence, counts)) => {
            let judged = Judged { evidence, counts, ..Judged::default() };
            (RunEvidence::of_lanes([(worktree.lane.clone(), judged)])?, Vec::new())
        }
        Err(failed) => (RunEvidence::default(), failed),
    })
}

/// Tries the set-up and the checks on the base of such a run.
pub fn try_base(run: &Run, onlooker: &dyn Onlooker) -> Result<()> {
    let executor = Arc::new(Executor::new(run)?);
    let worktrees = Worktrees::open(&executor)?;
    worktrees.first().lane.write_excludes()?;
    let _watchdog = Watchdog::start(None);
    let hear = || {
        if executor.signals.poll() {
            executor.signals.stop();
        }
    };
    let outcome = threads::watched(hear, || ground::try_again(&Benches::new(&worktrees), onlooker));
    scratch::remove_now(worktrees.first())?;
    Ok(outcome?)
}
