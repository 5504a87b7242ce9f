//! Tells a run's commits from its base's, after any rebase or merge.

use std::cell::OnceCell;
use std::collections::HashSet;

use tripdeck_git::{Commit, CommitId, Objects};

use crate::run::Lane;
use crate::run::records::Fork;
use crate::sys::Result;

pub struct Lineage<'a> {
    lane: &'a Lane,
    objects: &'a Objects,
    /// As a runner last saw it. That is still valid when the base has since dropped those commits.
    stored: Fork,
    base_tips: OnceCell<(Vec<CommitId>, HashSet<CommitId>)>,
}

impl<'a> Lineage<'a> {
    pub fn of(lane: &'a Lane) -> Result<Self> {
        let stored = lane.store.get()?.unwrap_or_else(|| Fork::at(&lane.base));
        Ok(Self { lane, objects: &lane.git.objects, stored, base_tips: OnceCell::new() })
    }

    pub fn stored(&self) -> &Fork {
        &self.stored
    }

    /// Whether the base was last brought in by the runner, and not by the user's rebase or merge.
    pub fn was_updated_last(&self, fork: &Fork) -> Result<bool> {
        let history = self.objects.history(&fork.seen, &fork.start)?;
        let last = history.iter().find(|commit| self.base_merged_by(commit).is_some());
        Ok(last.is_some_and(|commit| self.is_own(commit)))
    }

    /// Of the accepted work.
    pub fn fork(&self) -> Result<Fork> {
        let Ok(tip) = self.lane.tip() else { return Ok(self.stored.clone()) };
        if self.lane.is_private() {
            let start = self.lane.base.clone();
            return Ok(Fork { base: self.base_at(&tip, &start)?, seen: tip, start });
        }
        if tip == self.stored.seen {
            return Ok(self.stored.clone());
        }
        let added = self.objects.history(&tip, &self.stored.seen)?;
        if added.last().is_some_and(|oldest| oldest.parent.as_ref() == Some(&self.stored.seen)) {
            return Ok(self.after(self.stored.clone(), &added));
        }
        self.since(&self.stored.start, &tip)
    }

    /// Of a branch that may have been rewritten in any way since it was at `earlier`.
    pub fn since(&self, earlier: &CommitId, tip: &CommitId) -> Result<Fork> {
        let shared = self.objects.merge_base(tip, earlier);
        let added = self.objects.history(tip, earlier)?;
        let bottom = shared.or_else(|| Some(added.last()?.id.clone())).unwrap_or_else(|| tip.clone());
        Ok(self.after(Fork::at(&bottom), &added))
    }

    /// The base that one of the run's commits had.
    pub fn base_at(&self, commit: &CommitId, start: &CommitId) -> Result<CommitId> {
        Ok(self.bases_merged(commit, start)?.into_iter().next().unwrap_or_else(|| start.clone()))
    }

    /// The bases that the run has merged in up to one of its commits, newest first.
    pub fn bases_merged(&self, commit: &CommitId, start: &CommitId) -> Result<Vec<CommitId>> {
        if !self.lane.is_private() {
            let history = self.objects.history(commit, start)?;
            return Ok(history.iter().filter_map(|commit| self.base_merged_by(commit)).collect());
        }
        // Only Tripdeck writes a lane's saved work, and it merges nothing else there.
        Ok(self
            .objects
            .history(commit, &self.lane.start)?
            .into_iter()
            .filter_map(|commit| commit.merges)
            .collect())
    }

    /// `added` has the commits on top of `known.seen`, newest first.
    fn after(&self, mut known: Fork, mut added: &[Commit]) -> Fork {
        let seen = added.first().map_or(known.seen.clone(), |tip| tip.id.clone());
        if known.seen == known.start {
            // The base has the run's own commits too once that is merged, so they are never looked for in it.
            let below_own = added.iter().rposition(|commit| self.is_own(commit)).map_or(0, |index| index + 1);
            if let Some(index) = (below_own..added.len()).find(|index| self.is_base(&added[*index].id)) {
                known = Fork::at(&added[index].id);
                added = &added[..index];
            }
        }
        let merged = added.iter().find_map(|commit| self.base_merged_by(commit));
        Fork { seen, base: merged.unwrap_or(known.base), start: known.start }
    }

    /// Any other branch that the user merges in is part of the run's change, and shows in its diff.
    fn base_merged_by(&self, commit: &Commit) -> Option<CommitId> {
        let merged = commit.merges.as_ref()?;
        if self.is_own(commit) || self.is_base(merged) {
            return Some(merged.clone());
        }
        // That branch may bring a newer base with it.
        let shared = self.base_tips().0.iter().filter_map(|tip| self.objects.merge_base(merged, tip));
        let newest =
            shared.reduce(|one, other| if self.objects.contains(&one, &other) { one } else { other })?;
        (!self.objects.contains(commit.parent.as_ref()?, &newest)).then_some(newest)
    }

    fn is_own(&self, commit: &Commit) -> bool {
        self.lane.run.kind.layout.is_own_commit(self.lane, commit)
    }

    /// Where the base branch is, and where it has been.
    fn base_tips(&self) -> &(Vec<CommitId>, HashSet<CommitId>) {
        self.base_tips.get_or_init(|| {
            let tips: Vec<_> =
                self.lane.base_branch.iter().flat_map(|name| self.lane.git.refs.tips(name)).collect();
            let former =
                tips.iter().flat_map(|tip| self.lane.git.refs.former_commits(&tip.reference)).collect();
            (tips.into_iter().map(|tip| tip.commit).collect(), former)
        })
    }

    /// Whether the base branch has a commit or has had it, here or on a remote.
    pub fn is_base(&self, commit: &CommitId) -> bool {
        let (now, former) = self.base_tips();
        let tree = self.objects.tree_of(commit).ok();
        let has_same_files = |known: &CommitId| self.objects.tree_of(known).ok() == tree;
        former.contains(commit)
            || [&self.stored.start, &self.stored.base].into_iter().any(has_same_files)
            || now.iter().any(|tip| self.objects.contains(tip, commit))
    }
}
