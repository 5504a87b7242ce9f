//! Keeps a commit that the base has dropped out of a run's diff, when the user's rebase or merge carries it along.
//!
//! Git takes such a commit for the branch's own. So the diff is measured from a commit on no branch, which has the
//! new base and what was carried. To everything else, that is one more base that has dropped something.

use tripdeck_git::{Changeset, Commit, CommitId, ObjectId, Objects, TreeId};

use super::Lineage;
use crate::run::Lane;
use crate::run::records::FormerBases;
use crate::sys::Result;

const MESSAGE: &str = "The base, with what the run's branch still has of its dropped commits";

/// The commit of the base branch that a diff base is, or stands on.
pub fn real_base(objects: &Objects, base: &CommitId) -> CommitId {
    match objects.read_commit(base) {
        Ok(Commit { message, parent: Some(parent), .. }) if message == MESSAGE => parent,
        _ => base.clone(),
    }
}

/// A run at one time.
pub(super) struct Position<'a> {
    pub branch: &'a CommitId,
    /// The commit or the tree with its accepted work, which only in a private lane is not the branch's.
    pub code: &'a ObjectId,
    pub base: &'a CommitId,
}

/// What the user has done to a run's branch since a runner last looked.
pub(super) struct BranchMove<'a> {
    pub lane: &'a Lane,
    /// The commit below the run's first, before the move.
    pub start: &'a CommitId,
    /// The commit with its accepted work then.
    pub work: &'a CommitId,
    pub before: Position<'a>,
    pub now: Position<'a>,
}

impl BranchMove<'_> {
    /// What the run's diff is measured from after it. The former bases that still matter are stored.
    pub fn diff_base(&self) -> Result<CommitId> {
        let lane = self.lane;
        let objects = &lane.git.objects;
        let base = self.now.base;
        let former = self.former_bases()?;
        let mut kept = lane.store.get_or_default::<FormerBases>()?.0;
        kept.extend(former.iter().map(|commit| real_base(objects, commit)));
        kept.retain(|commit| matches!(carried_commit(objects, self.now.branch, commit, base), Ok(Some(_))));
        lane.store.update(|stored: &mut FormerBases| stored.0 = kept)?;

        let mut ground = lane.code_tree(base)?;
        for old in &former {
            let shared = objects.merge_base(old, base).unwrap_or_else(|| base.clone());
            let dropped =
                Changeset::new(&lane.git, &self.less_own_work(&shared)?, &self.less_own_work(old)?)?;
            let trial = dropped.apply_to(&ground)?;
            ground = objects.with_paths_of(&trial.tree, &trial.conflicts, &dropped.to)?;
        }

        let undoing = lane.change(&ground, base)?;
        let code = lane.code_tree(self.now.code)?;
        let trial = undoing.apply_to(&code)?;
        let mut carried = objects.changed_paths(&code, &trial.tree)?;
        carried.extend(trial.conflicts);
        if carried.is_empty() {
            return Ok(base.clone());
        }
        // A file that the run has renamed has another name in the two lists.
        if !carried.iter().all(|path| undoing.paths.contains(path)) {
            carried = undoing.paths;
        }
        let tree = objects.with_paths_of(base, &carried, &ground)?;
        Ok(objects.commit(&tree, &[base], MESSAGE)?)
    }

    /// The bases that the move may have brought commits from, as far as the new base lacks them.
    fn former_bases(&self) -> Result<Vec<CommitId>> {
        let lane = self.lane;
        let objects = &lane.git.objects;
        let lineage = Lineage::of(lane)?;
        let mut bases = Vec::new();
        // A rebase replays even what an update had taken out again.
        if !objects.contains(self.now.branch, self.before.branch) {
            bases.push(self.start.clone());
            bases.extend(lane.store.get_or_default::<FormerBases>()?.0);
            if objects.has(self.work) {
                bases.extend(lineage.bases_merged(self.work, self.start)?);
            }
        }
        bases.push(self.before.base.clone());
        let tips = lane.git.refs.former_commits(&format!("refs/heads/{}", lane.branch));
        for tip in tips.iter().take_while(|tip| *tip != self.before.branch).filter(|tip| objects.has(tip)) {
            bases.push(lineage.since(self.start, tip)?.base);
        }

        let mut former: Vec<CommitId> = Vec::new();
        for base in bases {
            let is_dropped = objects.has(&base) && !objects.contains(self.now.base, &base);
            if is_dropped && !lane.is_stacked_on(&base) && !former.contains(&base) {
                former.push(base);
            }
        }
        Ok(former)
    }

    /// The code of a base without the run's work, which it has after a merge. That work is never the base's to drop.
    fn less_own_work(&self, commit: &CommitId) -> Result<TreeId> {
        let lane = self.lane;
        let objects = &lane.git.objects;
        let landings = lane.finish()?.all_landings();
        let earlier = landings.iter().rev().map(|landed| (&*landed.at, &landed.base));
        let mut tree = lane.code_tree(commit)?;
        for (code, base) in [(self.before.code, self.before.base)].into_iter().chain(earlier) {
            if objects.has(code) && objects.has(base) {
                let trial = lane.change(code, base)?.apply_to(&tree)?;
                tree = objects.with_paths_of(&trial.tree, &trial.conflicts, &tree)?;
            }
        }
        Ok(tree)
    }
}

/// Has git keep what the next move is compared with, and the merged work, however the user cleans up in between.
pub(super) fn pin(lane: &Lane, branch: &CommitId, base: &CommitId) -> Result<()> {
    let objects = &lane.git.objects;
    let FormerBases(former) = lane.store.get_or_default()?;
    let landings = lane.finish()?.all_landings();
    let mut commits = vec![branch, base];
    commits.extend(&former);
    commits.extend(landings.iter().flat_map(|landed| [&landed.at, &landed.base]));
    commits.retain(|commit| objects.has(commit));
    commits.sort_unstable();
    commits.dedup();
    objects.save(
        &lane.own_ref("bases"),
        branch,
        &commits,
        "The run's branch, and the bases that it has had",
    )?;
    Ok(())
}

/// A commit in the history of `tip` that `former` has and `target` lacks, or the copy that a rebase made of one.
pub fn carried_commit(
    objects: &Objects,
    tip: &CommitId,
    former: &CommitId,
    target: &CommitId,
) -> Result<Option<CommitId>> {
    if !objects.has(former) || objects.contains(target, former) {
        return Ok(None);
    }
    if objects.contains(tip, former) {
        return Ok(Some(former.clone()));
    }
    let dropped = objects.history(former, target)?;
    let is_copy = |commit: &Commit| dropped.iter().any(|original| commit.is_copy_of(original));
    Ok(objects.history(tip, target)?.into_iter().find(is_copy).map(|commit| commit.id))
}
