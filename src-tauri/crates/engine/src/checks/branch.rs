//! Judges a commit that belongs to no run, as a run's would be judged.

use std::sync::Arc;

use tripdeck_agents::Watchdog;
use tripdeck_git::CommitId;
use tripdeck_protocol::CheckResult;

use super::bench::{Bench, Benches};
use super::evidence::{Extent, examine};
use super::lazy_log::LazyLog;
use super::learning;
use crate::exec::{Executor, Halt};
use crate::run::Run;
use crate::run::evidence::RunEvidence;
use crate::run::records::Judged;
use crate::sys::Result;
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
    let examined = log.end(learning::around(&benches, &log, || examine(&bench, Extent::Verdict)));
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
