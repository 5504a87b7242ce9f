//! A check that fails on the base too is the user's question, and costs no iteration.

use tripdeck_evidence::{Outcome, Purpose};
use tripdeck_protocol::text::listed;

use super::bench::Bench;
use super::clean::SET_UP;
use crate::exec::{Flow, Halt};
use crate::run::Needs;
use crate::run::records::Checked;
use crate::worktree::Worktree;

/// The failed checks that fail for no other reason than on the base. Any other has the run's change to blame.
pub(super) fn failing_alike(
    bench: &Bench,
    all: &[Worktree],
    outcomes: &[Outcome],
    known: &Checked,
) -> Flow<Vec<Outcome>> {
    // The trial would see a provider's change, and blame the base for it.
    for (provider, tree) in all.iter().zip(&bench.providers) {
        if *tree != provider.lane.code_tree(&*provider.lane.diff_base()?)? {
            return Ok(Vec::new());
        }
    }
    let is_doubtful = |outcome: &&Outcome| {
        let may_try = bench.tables.get(&outcome.check).map(|check| check.try_on_base != Some(false));
        outcome.failure.is_some()
            && may_try.unwrap_or(outcome.check == SET_UP)
            && !known.to_fix.contains(&outcome.check)
    };
    let mut failed: Vec<Outcome> = outcomes.iter().filter(is_doubtful).cloned().collect();
    if !failed.is_empty() {
        let there = bench.run_all(Purpose::BaseNow)?;
        failed.retain(|own| there.iter().any(|base| base.check == own.check && own.fails_only_like(base)));
    }
    Ok(failed)
}

pub(super) fn question(bench: &Bench, names: &[String], first: Outcome) -> Halt {
    let lane = &bench.worktree.lane;
    let names: Vec<String> = lane.prefixed(names).iter().map(|name| format!("`{name}`")).collect();
    let lacks_setup =
        lane.config.worktree.setup.is_none() && first.failure.as_deref() == Some("exited with code 127");
    let hint = if lacks_setup {
        "Checks run in a clean checkout, which has only what the set-up command installs.\n"
    } else {
        ""
    };
    let reason = format!(
        "{} fails on the base, {:.10}, too, so no iteration was spent on it. {}\n{hint}\
         Approve to have the agents fix it. Or fix the base and update the run, or fix the machine and resume. \
         If the check itself is wrong, correct its command.",
        listed(&names),
        bench.base,
        bench.result(first).complaint()
    );
    Halt::waiting(Needs::Base, reason).suggest(lane.run.suggest_correction())
}
