//! Where a run's own work begins in git's history, whatever the user has done to its branch or its base.

use std::cell::OnceCell;
use std::collections::HashSet;

use tripdeck_git::{Commit, Objects};

use super::Run;
use crate::store::Fork;
use crate::{Kind, Result};

impl Fork {
    /// Of a branch that has no commit of its own.
    fn at(commit: &str) -> Self {
        Self { seen: commit.to_owned(), start: commit.to_owned(), base: commit.to_owned() }
    }
}

/// Tells a run's commits from its base's.
pub(crate) struct Lineage<'a> {
    run: &'a Run,
    objects: &'a Objects,
    /// As a runner last saw it. That still holds when the base has since dropped those commits.
    stored: Fork,
    base_tips: OnceCell<(Vec<String>, HashSet<String>)>,
}

impl<'a> Lineage<'a> {
    pub fn of(run: &'a Run, objects: &'a Objects) -> Result<Self> {
        let stored = run.local.get()?.unwrap_or_else(|| Fork::at(&run.record.base));
        Ok(Self { run, objects, stored, base_tips: OnceCell::new() })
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
        let Ok(tip) = self.run.tip(self.objects) else { return Ok(self.stored.clone()) };
        if self.run.lane.is_some() {
            let start = self.run.record.base.clone();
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
    pub fn since(&self, earlier: &str, tip: &str) -> Result<Fork> {
        let shared = self.objects.merge_base(tip, earlier);
        let added = self.objects.history(tip, earlier)?;
        let bottom = shared.or_else(|| Some(added.last()?.id.clone())).unwrap_or_else(|| tip.to_owned());
        Ok(self.after(Fork::at(&bottom), &added))
    }

    /// The base that one of the run's commits had.
    pub fn base_at(&self, commit: &str, start: &str) -> Result<String> {
        Ok(self.bases_merged(commit, start)?.into_iter().next().unwrap_or_else(|| start.to_owned()))
    }

    /// The bases that the run has merged in up to one of its commits, newest first.
    pub fn bases_merged(&self, commit: &str, start: &str) -> Result<Vec<String>> {
        let Some(lane) = &self.run.lane else {
            let history = self.objects.history(commit, start)?;
            return Ok(history.iter().filter_map(|commit| self.base_merged_by(commit)).collect());
        };
        // Only Tripdeck writes a lane's saved work, and it merges nothing else there.
        Ok(self
            .objects
            .history(commit, &lane.start)?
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
    fn base_merged_by(&self, commit: &Commit) -> Option<String> {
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
        let record = &self.run.record;
        let mut lines = commit.message.lines();
        match (&record.ticket, record.kind) {
            (Some(ticket), _) => lines.any(|line| line == ticket.key),
            (None, Kind::Loop) => lines.any(|line| line.strip_prefix("Loop: ") == Some(&record.name)),
            (None, _) => {
                let folder = record.documents.as_deref().unwrap_or_default();
                lines.any(|line| line.starts_with("Turn: "))
                    && self.objects.entry(&commit.id, folder).is_some()
            }
        }
    }

    /// Where the base branch is, and where it has been.
    fn base_tips(&self) -> &(Vec<String>, HashSet<String>) {
        self.base_tips.get_or_init(|| {
            let tips: Vec<_> =
                self.run.record.base_branch.iter().flat_map(|name| self.objects.tips(name)).collect();
            let former = tips.iter().flat_map(|tip| self.objects.former_commits(&tip.reference)).collect();
            (tips.into_iter().map(|tip| tip.commit).collect(), former)
        })
    }

    /// Whether the base branch has a commit or has had it, here or on a remote.
    pub fn is_base(&self, commit: &str) -> bool {
        let (now, former) = self.base_tips();
        let tree = self.objects.tree_of(commit).ok();
        let has_same_files = |known: &String| self.objects.tree_of(known).ok() == tree;
        former.contains(commit)
            || [&self.stored.start, &self.stored.base].into_iter().any(has_same_files)
            || now.iter().any(|tip| self.objects.contains(tip, commit))
    }
}
