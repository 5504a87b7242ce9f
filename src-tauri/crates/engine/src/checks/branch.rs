//! The checks on a commit that belongs to no run.

use std::sync::Arc;

use tripdeck_agents::Watchdog;
use tripdeck_evidence::Purpose;
use tripdeck_git::CommitId;
use tripdeck_plugin_host::seen::Seen;
use tripdeck_protocol::CheckResult;

use super::bench::{Bench, Benches};
use super::evidence::{Extent, examine};
use super::ground;
use super::lazy_log::LazyLog;
use super::trial::Onlooker;
use crate::exec::{Executor, Halt};
use crate::plugins::checked;
use crate::run::Run;
use crate::run::evidence::RunEvidence;
use crate::run::records::Judged;
use crate::sys::{Result, threads};
use crate::worktree::{Worktrees, scratch};

#[derive(Default)]
pub struct JudgedBranch {
    pub evidence: RunEvidence,
    pub failed: Vec<CheckResult>,
    /// What plugins may see of that.
    pub seen: Seen,
}

/// `run` is stored nowhere, and only has the base and the settings.
pub fn judge(run: &Run, commit: &CommitId) -> Result<JudgedBranch> {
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
    let examined = log.end(ground::around(&benches, &log, || {
        let results = bench.results(&bench.run_all(Purpose::Change)?);
        let failed = results.outcomes.iter().filter(|outcome| outcome.failure.is_some());
        let failed: Vec<CheckResult> = failed.map(|outcome| bench.result(outcome.clone())).collect();
        let examined = if failed.is_empty() { examine(&bench, Extent::Verdict)? } else { Err(failed) };
        Ok((results, examined))
    }));
    scratch::remove_now(worktree)?;
    // There is no run to grant anything to.
    let (results, examined) = examined.map_err(|halt| Halt { suggestions: Vec::new(), ..halt })?;
    let (evidence, failed) = match examined {
        Ok((evidence, counts)) => {
            let judged = Judged { evidence, counts, ..Judged::default() };
            (RunEvidence::of_lanes([(worktree.lane.clone(), judged)])?, Vec::new())
        }
        Err(failed) => (RunEvidence::default(), failed),
    };
    let seen = checked::of_passing_lane(&worktree.lane, &results, &evidence)?;
    Ok(JudgedBranch { evidence, failed, seen })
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
