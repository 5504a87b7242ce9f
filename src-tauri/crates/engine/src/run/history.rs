//! Where a run's work is in git, and what it is measured from.

use tripdeck_git::{Changeset, Objects};

use super::dropped::{self, BranchMove, Position, real_base};
use super::{Lineage, Run};
use crate::store::{Anchor, Fork};
use crate::{Code, Problem, Result, TurnCommit};

/// The tree in a [`Run::review_id`].
pub(crate) fn reviewed_tree(review_id: &str) -> &str {
    review_id.split('@').next().unwrap_or_default()
}

impl Run {
    /// One of the refs that Tripdeck keeps for this run.
    pub fn own_ref(&self, purpose: &str) -> String {
        format!("refs/tripdeck/{purpose}/{}", self.record.name)
    }

    /// The ref that holds a lane's work, since nothing is on its branch before the release.
    pub fn private_ref(&self) -> String {
        self.own_ref("lanes")
    }

    /// The ref that holds the branch as it was merged, so that the user can delete that.
    pub fn landed_ref(&self) -> String {
        self.own_ref("landed")
    }

    pub fn branch_tip(&self, objects: &Objects) -> Result<String> {
        let branch = &self.record.branch;
        if let Some(lane) = self.lane.as_ref().filter(|lane| lane.branch.is_empty()) {
            return Ok(lane.start.clone());
        }
        if let Some(tip) = objects.tip(branch) {
            return Ok(tip);
        }
        if let Some(now) = objects.renamed(branch) {
            return Err(Problem::new(Code::NotFound, format!("The branch {branch} was renamed to {now}."))
                .hint(format!("Rename it back with `git branch -m {now} {branch}`.")));
        }
        objects.reference(&self.landed_ref()).ok_or_else(|| {
            let last = self.local.get::<Fork>().ok().flatten().map(|fork| fork.seen);
            let way_back = match last.filter(|commit| objects.has(commit)) {
                Some(commit) => format!("`git branch {branch} {commit:.10}` brings it back"),
                None => "Bring it back from `git reflog`".to_owned(),
            };
            Problem::new(Code::NotFound, format!("The branch {branch} was deleted."))
                .hint(format!("{way_back}. `tripdeck discard {}` forgets the run.", self.record.name))
        })
    }

    /// The commit that holds all the work that was accepted.
    pub fn tip(&self, objects: &Objects) -> Result<String> {
        match &self.lane {
            Some(lane) => Ok(objects.reference(&self.private_ref()).unwrap_or_else(|| lane.start.clone())),
            None => self.branch_tip(objects),
        }
    }

    /// Takes note of what has happened on the branch since a runner last looked.
    pub fn catch_up(&self, objects: &Objects) -> Result<()> {
        if self.lane.is_some() {
            return self.catch_lane_up(objects);
        }
        let lineage = Lineage::of(self, objects)?;
        let (stored, mut fork) = (lineage.stored(), lineage.fork()?);
        if fork == *stored {
            return Ok(());
        }
        if !self.record.in_place {
            let has_moved = fork.base != stored.base || !objects.contains(&fork.seen, &stored.seen);
            if has_moved && !lineage.was_updated_last(&fork)? {
                let before = Position { branch: &stored.seen, code: &stored.seen, base: &stored.base };
                let now = Position { branch: &fork.seen, code: &fork.seen, base: &fork.base };
                fork.base =
                    BranchMove { lane: self, objects, start: &stored.start, before, now }.diff_base()?;
            }
            dropped::pin(self, objects, &fork.seen, &fork.base)?;
        }
        self.local.put(&fork)
    }

    /// Takes what has been committed on a lane's branch into its saved work, or the release would undo it.
    ///
    /// Where the two conflict the branch counts, and the work as it was stays in the private ref's history.
    fn catch_lane_up(&self, objects: &Objects) -> Result<()> {
        let start = self.lane.as_ref().map(|lane| lane.start.clone()).unwrap_or_default();
        let anchor = self.local.get::<Anchor>()?.map_or(start, |anchor| anchor.0);
        let tip = self.branch_tip(objects)?;
        if anchor == tip {
            return Ok(());
        }
        let saved = self.tip(objects)?;
        let base = self.diff_base(objects)?;
        // A commit that the user has amended away may be pruned by now. It held the saved work.
        let before = objects.tree_of(&anchor).or_else(|_| objects.tree_of(&saved))?;
        let change = Changeset::new(objects, &before, &objects.tree_of(&tip)?)?;
        let trial = change.apply_to(&self.git, &objects.tree_of(&saved)?)?;
        let tree = objects.with_paths_of(&trial.tree, &trial.conflicts, &tip)?;

        let lineage = Lineage::of(self, objects)?;
        let real = real_base(objects, &base);
        let on_branch = lineage.since(&real, &tip)?.base;
        // After an update, the branch has an older base than the saved work until the next release.
        let before = lineage.since(&real, &anchor).map_or_else(|_| real.clone(), |fork| fork.base);
        let has_new_base = on_branch != real && on_branch != before;
        let mut base_now = base.clone();
        if has_new_base || !objects.contains(&tip, &anchor) {
            let before = Position { branch: &anchor, code: &saved, base: &base };
            let now =
                Position { branch: &tip, code: &tree, base: if has_new_base { &on_branch } else { &real } };
            base_now =
                BranchMove { lane: self, objects, start: &self.record.base, before, now }.diff_base()?;
        }
        dropped::pin(self, objects, &tip, &base_now)?;
        let mut parents = vec![saved.as_str()];
        if base_now != base {
            parents.push(&base_now);
        }
        if tree != objects.tree_of(&saved)? || parents.len() > 1 {
            objects.save(&self.private_ref(), &tree, &parents, "Take in the commits on the lane's branch")?;
        }
        self.local.put(&Anchor(tip))
    }

    /// The tree that approvals are about: a commit's, less the run's documents.
    pub fn code_tree(&self, objects: &Objects, commit: &str) -> Result<String> {
        Ok(match &self.record.documents {
            Some(folder) => objects.without(commit, folder)?,
            None => objects.tree_of(commit)?,
        })
    }

    /// The change to the code from one commit to another.
    pub fn change<'a>(&self, objects: &'a Objects, from: &str, to: &str) -> Result<Changeset<'a>> {
        Ok(Changeset::new(objects, &self.code_tree(objects, from)?, &self.code_tree(objects, to)?)?)
    }

    /// The turns that have made the accepted work since one of its commits.
    pub fn turns_after(&self, objects: &Objects, commit: &str) -> Result<Vec<String>> {
        let history = objects.history(&self.tip(objects)?, commit)?;
        Ok(history.into_iter().map(|commit| TurnCommit::of(commit).turn).collect())
    }

    pub fn fork(&self, objects: &Objects) -> Result<Fork> {
        Lineage::of(self, objects)?.fork()
    }

    /// What the run's own changes are measured from.
    pub fn diff_base(&self, objects: &Objects) -> Result<String> {
        Ok(self.fork(objects)?.base)
    }

    /// What a review, a test or a check is about: a tree and, if the run has left its first base, the base's tree.
    ///
    /// The same files are another change on another base, as after `git reset --soft main` or `git merge -s ours`.
    pub fn review_id(&self, objects: &Objects, tree: &str, base: &str) -> Result<String> {
        if !self.record.reviews_name_base || self.record.in_place || base == self.record.base {
            return Ok(tree.to_owned());
        }
        let base = self.code_tree(objects, base)?;
        let is_first = self.code_tree(objects, &self.record.base).is_ok_and(|first| first == base);
        Ok(if is_first { tree.to_owned() } else { format!("{tree}@{base:.12}") })
    }

    /// The same for a tree of the run as it is now.
    pub fn review_id_now(&self, objects: &Objects, tree: &str) -> Result<String> {
        self.review_id(objects, tree, &self.diff_base(objects)?)
    }

    /// Whether this tree is the base's own code, of a run that has never been merged.
    pub fn is_unchanged(&self, objects: &Objects, tree: &str, base: &str) -> Result<bool> {
        Ok(tree == self.code_tree(objects, base)? && self.finish()?.merged.is_none())
    }
}
