//! What keeps a run that is done from merging without the user's word.

use tripdeck_evidence::Verdict;
use tripdeck_protocol::text::capitalize;

use crate::config::{Config, LeastEvidence};
use crate::run::Run;
use crate::run::evidence::RunEvidence;
use crate::run::records::{Asked, Decisions, StandIns, Threads, Waiver};
use crate::run::waivers::Findings;
use crate::sys::Result;

/// Each is a clause, such as `its evidence is unchecked`.
pub fn of(run: &Run) -> Result<Vec<String>> {
    let evidence = RunEvidence::of(run)?;
    // The team may have come to ask for more since the run began.
    let demands = [run.config.merge.evidence, Config::load(&run.home())?.merge.evidence];

    let mut doubts = Vec::new();
    match evidence.verdict {
        Some(Verdict::Proved) => {}
        Some(Verdict::Checked) if !demands.contains(&LeastEvidence::Proved) => {}
        Some(Verdict::Checked) => {
            doubts.push("its evidence is checked, and the team asks for proved".to_owned())
        }
        Some(verdict) => doubts.push(format!("its evidence is {}", verdict.name())),
        None => doubts.push("it has no evidence".to_owned()),
    }
    let flaky = evidence.checks.iter().filter(|check| check.is_flaky);
    doubts.extend(flaky.map(|check| format!("the check `{}` is flaky", check.name)));

    if !run.store.get_or_default::<Asked>()?.answered.is_empty() {
        doubts.push("an agent had to ask you".to_owned());
    }
    if !run.store.get_or_default::<Decisions>()?.answers.is_empty() {
        doubts.push("a rule had to ask you".to_owned());
    }
    for Waiver { id, plugin, .. } in Findings::of(run)?.in_force() {
        doubts.push(format!("a finding of {plugin} is waived ({id})"));
    }
    if run.store.get_or_default::<Threads>()?.open_count() > 0 {
        doubts.push("a comment of yours is not resolved".to_owned());
    }
    for turn in run.store.get_or_default::<StandIns>()?.0.into_values().filter(|turn| turn.has_judged) {
        let doubt = format!("its {} was replaced by the fallback `{}`", capitalize(&turn.role), turn.agent);
        if !doubts.contains(&doubt) {
            doubts.push(doubt);
        }
    }
    Ok(doubts)
}
