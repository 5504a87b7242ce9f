//! Which finished runs would conflict with each other, before anybody tries to merge them.

use rayon::prelude::*;

use super::list;
use crate::repository::Repository;
use crate::run::Lane;
use crate::sys::Result;
use crate::wire::{Conflict, Needs, RunSummary};

/// The pairs grow with the square of this, so only the oldest runs are compared.
const MOST_RUNS: usize = 30;

/// The same as [`among`], for the first of some names.
pub fn of(repository: &Repository, names: &[String]) -> Vec<Conflict> {
    let runs: Vec<RunSummary> =
        names.par_iter().take(MOST_RUNS).filter_map(|name| list::entry(repository, name).ok()?).collect();
    among(repository, &runs)
}

/// One that conflicts with its base says so itself, and one that is stacked is not next in line.
pub fn among(repository: &Repository, runs: &[RunSummary]) -> Vec<Conflict> {
    let is_open = |run: &&RunSummary| {
        run.own
            && run.needs == Some(Needs::Merge)
            && !run.reverted
            && run.conflicts.is_empty()
            && run.stacked_on.is_empty()
    };
    let mut open: Vec<&RunSummary> = runs.iter().filter(is_open).collect();
    open.sort_by_key(|run| &run.started_at);
    let lanes: Vec<Lane> = open
        .iter()
        .take(MOST_RUNS)
        .filter_map(|run| Some(repository.own(&run.name).ok()?.first_lane()))
        .collect();

    // This is only a forecast, so a run that cannot be read hides no other's.
    let with_later = |index: usize| with_others(&lanes[index], &lanes[index + 1..]).unwrap_or_default();
    (0..lanes.len()).into_par_iter().flat_map_iter(with_later).collect()
}

fn with_others(lane: &Lane, others: &[Lane]) -> Result<Vec<Conflict>> {
    let Some(base) = lane.base_branch.as_ref().and_then(|branch| lane.git.refs.branch(branch)) else {
        return Ok(Vec::new());
    };
    let change = lane.accepted_change()?;
    let mut merged = None;
    let mut conflicts = Vec::new();
    for other in others.iter().filter(|other| other.base_branch == lane.base_branch) {
        let theirs = other.accepted_change()?;
        if !theirs.shares_paths_with(&change.paths) {
            continue;
        }
        let merged = match &merged {
            Some(tree) => tree,
            None => merged.insert(change.apply_to(&lane.git.objects.tree_of(&base)?)?.tree),
        };
        let paths = theirs.apply_to(merged)?.conflicts;
        if !paths.is_empty() {
            conflicts
                .push(Conflict { runs: (lane.run.name().to_string(), other.run.name().to_string()), paths });
        }
    }
    Ok(conflicts)
}
