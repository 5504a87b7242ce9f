//! What has come of a run so far, and what that took.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::status;
use crate::exec::Spent;
use crate::landing::MergeSearch;
use crate::repository::{OwnRun, Repository};
use crate::run::evidence::RunEvidence;
use crate::run::past::Outcome;
use crate::run::records::Merged;
use crate::run::store::{Attempt, AttemptState};
use crate::sys::Result;
use crate::wire::{Needs, RunSummary, Status};

/// The merge that has the run's work: all of it, or what was merged before a follow-up.
pub fn standing_merge(run: &OwnRun, summary: &RunSummary) -> Result<Option<Merged>> {
    if let Some(merged) = &summary.merged {
        let commit = merged.commit.as_ref().map(tripdeck_git::CommitId::new);
        return Ok(Some(Merged { into: merged.into.clone(), commit }));
    }
    if run.record.in_place {
        return Ok((summary.status == Status::Done)
            .then(|| Merged { into: run.record.branch.clone(), commit: None }));
    }
    MergeSearch::new(&run.first_lane())?.standing_merge()
}

/// Also of a run that has been discarded.
pub fn is_reverted(repository: &Repository, name: &str) -> Result<bool> {
    let Some(run) = repository.find_own(name)? else {
        return Ok(Outcome::last(&repository.git.common_dir, name).is_some_and(|past| past.is_reverted));
    };
    Ok(run.first_lane().finish()?.merged.is_some()
        && standing_merge(&run, &status::for_list(&run)?)?.is_none())
}

/// A run's reason, unless that only says how it came to be done.
pub fn obstacle(summary: &RunSummary) -> Option<String> {
    let is_clear = summary.status == Status::Done
        && summary.conflicts.is_empty()
        && matches!(summary.needs, None | Some(Needs::Merge));
    summary.reason.clone().filter(|_| !is_clear)
}

pub fn of(run: &OwnRun, summary: &RunSummary) -> Result<Outcome> {
    let attempts = run.store.attempts().all();
    let spent = Spent::of(&attempts);
    let finish = run.first_lane().finish()?;
    let merged = standing_merge(run, summary)?;
    let evidence = RunEvidence::last(run)?;
    let updated_at = summary.updated_at.clone().unwrap_or_default();
    Ok(Outcome {
        name: run.name().to_string(),
        kind: run.control().task_kind_of(run).to_owned(),
        about: run.record.instruction.clone(),
        started_at: run.record.started_at.clone(),
        // Nothing says when the user has merged one by hand.
        merged_on: finish.merged_on.or_else(|| merged.as_ref().map(|_| updated_at.clone())),
        is_reverted: merged.is_none() && finish.merged.is_some(),
        is_disputed: !evidence.disputes.is_empty(),
        verdict: evidence.verdict,
        builders: builders(run, &attempts),
        turns: spent.turns,
        seconds: spent.seconds,
        costs: attempts
            .iter()
            .filter_map(|attempt| Some((attempt.started_at.clone(), attempt.cost_usd?)))
            .collect(),
        is_cost_estimated: spent.is_estimate,
        last_without_cost: attempts
            .iter()
            .filter(|attempt| attempt.lacks_cost())
            .map(|attempt| attempt.started_at.clone())
            .max(),
        merged,
        updated_at,
    })
}

/// An agent that only met its limit has built nothing.
fn builders(run: &OwnRun, attempts: &[Attempt]) -> Vec<String> {
    // A workflow is parsed for each answer.
    let mut builds = HashMap::new();
    let has_built = |attempt: &&Attempt| {
        let Attempt { task, role, state, .. } = attempt;
        *state != AttemptState::Cancelled
            && *builds.entry((task.clone(), role.clone())).or_insert_with(|| run.duties(task, role).builds)
    };
    let agents: IndexSet<String> =
        attempts.iter().filter(has_built).filter_map(|attempt| attempt.agent.clone()).collect();
    agents.into_iter().collect()
}
