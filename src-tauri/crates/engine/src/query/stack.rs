//! What a run is stacked on, and the base that follows from that.

use indexmap::IndexMap;
use tripdeck_git::CommitId;
use tripdeck_protocol::text::listed_briefly;

use crate::landing::MergeSearch;
use crate::repository::{OwnRun, Repository};
use crate::run::past::Outcome;
use crate::run::{Lane, Layer, Stack};
use crate::sys::{Action, Code, Problem, Result, Suggestion};

/// `onto` with the code of those runs that it lacks, and of those that they are stacked on.
pub fn base(repository: &Repository, names: &[String], onto: &CommitId) -> Result<CommitId> {
    let mut lanes = IndexMap::new();
    names.iter().try_for_each(|name| add_lacking(repository, name, onto, &mut lanes))?;
    if lanes.is_empty() {
        return Ok(onto.clone());
    }

    let objects = &repository.git.objects;
    let mut tree = objects.tree_of(onto)?;
    let mut stack = Stack::default();
    for (name, lane) in lanes {
        let change = lane.accepted_change()?;
        let trial = change.apply_to(&tree)?;
        if !trial.conflicts.is_empty() {
            let below = if stack.is_empty() { String::new() } else { format!(" or {}", stack.listed()) };
            let cause = format!(
                "It builds on `{name}`, which conflicts with the base{below} in {}.",
                listed_briefly(&trial.conflicts)
            );
            return Err(Problem::new(Code::Conflict, cause).hint("Merge what it builds on first."));
        }
        tree = trial.tree;
        stack.0.push(Layer { run: name, code: change.to });
    }
    Ok(objects.commit(&tree, &[onto], &stack.message())?)
}

/// Each comes after those that it is stacked on. One that was discarded has no code to add.
fn add_lacking(
    repository: &Repository,
    name: &str,
    onto: &CommitId,
    lanes: &mut IndexMap<String, Lane>,
) -> Result<()> {
    if lanes.contains_key(name) {
        return Ok(());
    }
    let Some(lane) = repository.find_own(name)?.map(|run| run.first_lane()) else { return Ok(()) };
    if !MergeSearch::new(&lane)?.has_landed_in(onto)? {
        lane.stack()?.names().iter().try_for_each(|below| add_lacking(repository, below, onto, lanes))?;
        lanes.insert(name.to_owned(), lane);
    }
    Ok(())
}

/// The part of a run's stack that none of `targets` has.
fn lacking_in(run: &OwnRun, targets: &[CommitId]) -> Result<Stack> {
    let mut lacking = Stack::default();
    for layer in run.first_lane().stack()?.0 {
        let has_landed = match run.repository.find_own(&layer.run)?.map(|below| below.first_lane()) {
            Some(lane) => {
                let search = MergeSearch::new(&lane)?;
                targets.iter().any(|target| search.has_landed_in(target).unwrap_or(false))
            }
            None => Outcome::last(&run.git.common_dir, &layer.run).is_some_and(|past| past.merged.is_some()),
        };
        if !has_landed {
            lacking.0.push(layer);
        }
    }
    Ok(lacking)
}

/// The part that its base branch has neither here nor on a remote.
pub fn unmerged(run: &OwnRun) -> Result<Stack> {
    if run.first_lane().stack()?.is_empty() {
        return Ok(Stack::default());
    }
    let tips = run.record.base_branch.iter().flat_map(|branch| run.git.refs.tips(branch));
    lacking_in(run, &tips.map(|tip| tip.commit).collect::<Vec<_>>())
}

/// Its change was made and judged on top of the others, so it goes nowhere without them.
pub fn check_merged(run: &OwnRun, target: Option<&CommitId>) -> Result<()> {
    let lacking =
        target.map_or_else(|| unmerged(run), |target| lacking_in(run, std::slice::from_ref(target)))?;
    let Some(first) = lacking.0.first() else { return Ok(()) };
    let problem = Problem::refused(format!(
        "`{}` is stacked on {}, which must be merged first.",
        run.name(),
        lacking.listed()
    ));
    Err(if run.repository.is_stored(&first.run) {
        problem.suggest(Suggestion::act(Action::Merge, &first.run))
    } else {
        problem
            .hint(format!("`{}` was discarded. Update this run to remove that code from it.", first.run))
            .suggest(Suggestion::act(Action::Update, run.name()))
    })
}
