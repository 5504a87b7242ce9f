//! Where a lane's work is in git's history, whatever the user has done to its branch or its base.

mod dropped;
mod lineage;

use tripdeck_git::{Changeset, Commit, CommitId, TreeId};
use tripdeck_protocol::text::listed;

pub use dropped::{carried_commit, real_base};
pub use lineage::Lineage;

use super::records::LaneBase;
use super::{Lane, Run};
use crate::sys::{Problem, Result};
use dropped::{BranchMove, Position};

/// What the code before a run's first change is called among its steps.
pub const START: &str = "start";

pub struct TurnCommit {
    /// Empty if Tripdeck did not make it.
    pub turn: String,
    pub commit: CommitId,
    pub subject: String,
}

impl From<Commit> for TurnCommit {
    fn from(commit: Commit) -> Self {
        let turn = commit.message.lines().find_map(|line| line.strip_prefix("Turn: ")).unwrap_or_default();
        Self { turn: turn.to_owned(), subject: commit.subject().to_owned(), commit: commit.id }
    }
}

/// The lane's accepted commits above `start`, newest first.
pub fn commits_since(lane: &Lane, start: &CommitId) -> Result<Vec<TurnCommit>> {
    Ok(lane.git.objects.history(&lane.tip()?, start)?.into_iter().map(TurnCommit::from).collect())
}

/// The turns that have made the lane's accepted work since one of its commits.
pub fn turns_after(lane: &Lane, commit: &CommitId) -> Result<Vec<String>> {
    Ok(commits_since(lane, commit)?.into_iter().map(|later| later.turn).collect())
}

/// Those that Tripdeck made, newest first within each lane.
pub fn turn_commits(run: &Run) -> Result<Vec<TurnCommit>> {
    let mut all = Vec::new();
    for lane in run.lanes().iter().filter(|lane| lane.tip().is_ok()) {
        all.extend(commits_since(lane, &lane.fork()?.start)?);
    }
    all.retain(|commit| !commit.turn.is_empty());
    Ok(all)
}

/// The commits that changed the code, oldest first, after the one that it began with.
pub fn code_steps(lane: &Lane) -> Result<Vec<TurnCommit>> {
    let start = lane.fork()?.start;
    let mut code = lane.code_tree(&start)?;
    let subject = format!("{}Before any change", lane.prefix().replace('/', ": "));
    let mut steps = vec![TurnCommit { turn: START.to_owned(), commit: start.clone(), subject }];
    for step in commits_since(lane, &start)?.into_iter().rev() {
        let after = lane.code_tree(&step.commit)?;
        if after != code {
            steps.push(step);
        }
        code = after;
    }
    Ok(steps)
}

/// The code of an earlier commit, on the base that the run has now. Without that, its merge would undo the base's work.
pub fn code_at(lane: &Lane, commit: &CommitId) -> Result<TreeId> {
    let lineage = Lineage::of(lane)?;
    let fork = lineage.fork()?;
    let base_then = lineage.base_at(commit, &fork.start)?;
    let change = lane.change(&base_then, commit)?;
    let trial = change.apply_to(&lane.code_tree(&fork.base)?)?;
    if trial.conflicts.is_empty() {
        return Ok(trial.tree);
    }
    let cause = format!(
        "That step conflicts with what the run has since taken from its base, in {}.",
        listed(&trial.conflicts)
    );
    Err(Problem::refused(cause).hint(format!("Choose a step after the update, or `{START}`.")))
}

/// Takes note of what has happened on the branch since a runner last looked.
pub fn catch_up(lane: &Lane) -> Result<()> {
    if lane.is_private() {
        return catch_up_private(lane);
    }
    let lineage = Lineage::of(lane)?;
    let stored = lineage.stored();
    let mut fork = lineage.fork()?;
    if fork == *stored {
        return Ok(());
    }
    if !lane.is_in_place() {
        let has_moved = fork.base != stored.base || !lane.git.objects.contains(&fork.seen, &stored.seen);
        if has_moved && !lineage.was_updated_last(&fork)? {
            let before = Position { branch: &stored.seen, code: &stored.seen, base: &stored.base };
            let now = Position { branch: &fork.seen, code: &fork.seen, base: &fork.base };
            fork.base =
                BranchMove { lane, start: &stored.start, work: &stored.seen, before, now }.diff_base()?;
        }
        dropped::pin(lane, &fork.seen, &fork.base)?;
    }
    lane.store.put(&fork)
}

/// Takes what has been committed on a private lane's branch into its saved work, or the release would undo it.
///
/// Where the two conflict the branch counts, and the work as it was stays in the private ref's history.
fn catch_up_private(lane: &Lane) -> Result<()> {
    let objects = &lane.git.objects;
    let known = lane.store.get::<LaneBase>()?.map_or_else(|| lane.start.clone(), |base| base.0);
    let tip = lane.branch_tip()?;
    if known == tip {
        return Ok(());
    }
    let saved = lane.tip()?;
    let base = lane.diff_base()?;
    // A commit that the user has amended away may be pruned by now. It held the saved work.
    let before = objects.tree_of(&known).or_else(|_| objects.tree_of(&saved))?;
    let trial =
        Changeset::new(&lane.git, &before, &objects.tree_of(&tip)?)?.apply_to(&objects.tree_of(&saved)?)?;
    let tree = objects.with_paths_of(&trial.tree, &trial.conflicts, &tip)?;

    let lineage = Lineage::of(lane)?;
    let real = real_base(objects, &base);
    let on_branch = lineage.since(&real, &tip)?.base;
    // After an update, the branch has an older base than the saved work until the next release.
    let before = lineage.since(&real, &known).map_or_else(|_| real.clone(), |fork| fork.base);
    let has_new_base = on_branch != real && on_branch != before;
    let mut base_now = base.clone();
    if has_new_base || !objects.contains(&tip, &known) {
        let before = Position { branch: &known, code: &saved, base: &base };
        let now = Position { branch: &tip, code: &tree, base: if has_new_base { &on_branch } else { &real } };
        base_now = BranchMove { lane, start: &lane.base, work: &saved, before, now }.diff_base()?;
    }
    dropped::pin(lane, &tip, &base_now)?;
    let mut parents = vec![&saved];
    if base_now != base {
        parents.push(&base_now);
    }
    if tree != objects.tree_of(&saved)? || parents.len() > 1 {
        objects.save(&lane.private_ref(), &tree, &parents, "Take in the commits on the lane's branch")?;
    }
    lane.store.put(&LaneBase(tip))
}
