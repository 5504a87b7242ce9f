//! Where a run's work is in git, and what it is measured from.

use tripdeck_git::Objects;

use super::Run;
use crate::store::Anchor;
use crate::{Code, Problem, Result, TurnCommit};

impl Run {
    /// The ref that holds a lane's work, since nothing is on its branch before the release.
    pub fn private_ref(&self) -> String {
        format!("refs/tripdeck/lanes/{}", self.record.name)
    }

    pub fn branch_tip(&self, objects: &Objects) -> Result<String> {
        let detached =
            self.lane.as_ref().filter(|lane| lane.branch.is_empty()).map(|lane| lane.start.clone());
        detached.or_else(|| objects.tip(&self.record.branch)).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("The branch {} is gone.", self.record.branch))
                .hint("Bring it back from `git reflog`, then resume.")
        })
    }

    /// The commit that holds all the work that was accepted.
    pub fn tip(&self, objects: &Objects) -> Result<String> {
        match &self.lane {
            Some(lane) => Ok(objects.reference(&self.private_ref()).unwrap_or_else(|| lane.start.clone())),
            None => self.branch_tip(objects),
        }
    }

    /// Takes what has been committed on a lane's branch into its saved work, or the release would undo it.
    ///
    /// Where the two conflict the branch counts, and the work as it was stays in the private ref's history.
    pub fn catch_up(&self, objects: &Objects) -> Result<()> {
        let Some(lane) = &self.lane else { return Ok(()) };
        let (anchor, tip) = (
            self.local.get::<Anchor>()?.map_or(lane.start.clone(), |anchor| anchor.0),
            self.branch_tip(objects)?,
        );
        if anchor == tip {
            return Ok(());
        }
        let saved = self.tip(objects)?;
        let trial = self
            .git
            .try_merge(&tip, &objects.commit(&objects.tree_of(&saved)?, &[&anchor], "The lane's work")?)?;
        let tree = objects.with_paths_of(&trial.tree, &trial.conflicts, &tip)?;
        if tree != objects.tree_of(&saved)? {
            objects.save(
                &self.private_ref(),
                &tree,
                &[&saved],
                "Take in the commits on the lane's branch",
            )?;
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

    /// What the run's own changes are measured from: the last commit merged into its work, or its base.
    pub fn diff_base(&self, objects: &Objects) -> Result<String> {
        let saved = self.lane.as_ref().and_then(|_| objects.reference(&self.private_ref()));
        let mut newest: Option<String> = None;
        for tip in self.branch().and_then(|branch| objects.tip(branch)).into_iter().chain(saved) {
            let merged = objects.history(&tip, &self.record.base)?.into_iter().find_map(|commit| {
                let merged = commit.merges.clone()?;
                (!TurnCommit::of(commit).turn.is_empty() || !self.is_colleagues(objects, &merged))
                    .then_some(merged)
            });
            newest = merged
                .filter(|merged| newest.as_ref().is_none_or(|other| objects.contains(merged, other)))
                .or(newest);
        }
        Ok(newest.unwrap_or_else(|| self.record.base.clone()))
    }

    /// Whether a commit is one that somebody added to the pull request's branch, and so no base.
    fn is_colleagues(&self, objects: &Objects, commit: &str) -> bool {
        let Some((published, base)) =
            self.finish().ok().and_then(|finish| finish.published).zip(self.record.base_branch.as_ref())
        else {
            return false;
        };
        let remote = self.git.remote_for(base).unwrap_or_default();
        let pushed_to = published.remote.as_ref().unwrap_or(&remote);
        let has = |name: String| objects.reference(&name).is_some_and(|tip| objects.contains(&tip, commit));
        has(format!("refs/remotes/{pushed_to}/{}", published.branch))
            && !has(format!("refs/remotes/{remote}/{base}"))
            && !has(format!("refs/heads/{base}"))
    }
}
