//! Runs an E2E command as it runs a check, and asks whether it passes only because others have changed its scripts.

use std::sync::Arc;

use tripdeck_evidence::{Judge, Purpose};
use tripdeck_protocol::CheckResult;

use super::bench::{Bench, Benches};
use super::lazy_log::LazyLog;
use crate::config::CheckTable;
use crate::exec::{AttemptLog, Flow};
use crate::run::records::{Judged, Scenarios};
use crate::worktree::Worktree;

/// Returns the first command that fails.
pub fn run(
    benches: &Benches,
    worktree: &Worktree,
    lines: &[String],
    log: &Arc<AttemptLog>,
) -> Flow<Option<CheckResult>> {
    let Worktree { lane, objects, executor, .. } = worktree;
    let log = LazyLog::begun(executor, log);
    let mut bench = Bench::of(benches, worktree, &log)?;
    let table = |line: &String| (line.clone(), CheckTable { run: line.clone(), ..CheckTable::default() });
    bench.tables = lines.iter().map(table).collect();
    let outcomes = bench.run_all(Purpose::Change)?;
    if let Some(failed) = outcomes.into_iter().find(|outcome| outcome.failure.is_some()) {
        bench.forget_failures();
        return Ok(Some(bench.result(failed)));
    }

    // The scripts as their author left them.
    let mut written = bench.base_tree.clone();
    for (path, tree) in
        lane.store.get_or_default::<Scenarios>()?.written.iter().filter(|(_, tree)| objects.has(tree))
    {
        written = objects.with_paths_of(&written, std::slice::from_ref(path), tree)?;
    }
    let disputes = Judge::new(&bench.change(&written)?.to_scenarios(), &bench)?.rejections()?;
    lane.store.update(|judged: &mut Judged| judged.scenario_disputes = disputes)?;
    Ok(None)
}
