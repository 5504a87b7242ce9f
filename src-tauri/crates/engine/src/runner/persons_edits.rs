//! Keeps what the person has changed between turns, as theirs.

use tripdeck_protocol::Note;
use tripdeck_protocol::text::listed_briefly;

use super::desk::{Desk, Spot};
use super::{Flow, Lane, Runner};
use crate::run::Depth;
use crate::{Kind, Result, junk};

impl Runner {
    /// Brings the runner and the branch back in step, if somebody else has moved it.
    ///
    /// In the sandbox only the person can, and their commits stay. Without it, a commit made during a
    /// turn counts as the agent's, and is folded back into the files.
    pub(super) fn settle_head(&self, lane: &Lane) -> Result<()> {
        if !lane.checkout.borrowed && (self.run.config.sandbox.enabled || !self.exposed.get()) {
            lane.run.check_no_operation()?;
        }
        if self.run.config.sandbox.enabled || lane.checkout.borrowed {
            let (on, commit) = lane.checkout.head(&lane.objects)?;
            if on.as_deref() == lane.run.branch() && lane.move_head(commit) {
                match self.kind() {
                    Kind::Trip => drop(self.documents.replace(self.run.documents(Depth::Working)?)),
                    Kind::Ticket => lane.load()?,
                    Kind::Loop => {}
                }
            }
            if on.as_deref() == lane.run.branch() || lane.checkout.borrowed {
                return Ok(());
            }
        }
        Ok(lane.checkout.reclaim(&lane.objects, lane.run.branch(), &lane.head())?)
    }

    /// What changed in a run's own worktree while nothing of the run could write is kept as the person's.
    pub(super) async fn keep_persons_edits(&self) -> Flow {
        for lane in &self.lanes {
            self.keep_persons_edits_in(lane).await?;
        }
        Ok(())
    }

    /// Says whether there were any.
    pub(super) async fn keep_persons_edits_in(&self, lane: &Lane) -> Flow<bool> {
        if lane.checkout.borrowed {
            return Ok(false);
        }
        self.spare_users_folders(lane)?;
        let (start, tree) = self.snapshot(&Spot::of(lane))?;
        let tree = self.update_lagging_submodules(lane, &start, tree).await?;
        let paths = lane.objects.changed_paths(&start, &tree)?;
        if paths.is_empty() {
            return Ok(false);
        }
        let paths: Vec<String> = paths.iter().map(|path| format!("{}{path}", lane.run.prefix())).collect();
        let what = Note {
            event: "edited-by-hand".to_owned(),
            target: listed_briefly(&paths),
            impact: "Changes made between turns are kept as the person's".to_owned(),
            sentence: "Keep the changes made by hand in the worktree".to_owned(),
        };
        self.documents.replace(self.run.documents(Depth::Working)?);
        let step = self.run.protocol().edited(&self.documents.borrow(), &self.facts()?, &what, &paths);
        // If git will not have them, they stay where they are.
        let before = lane.hands_off.replace(true);
        let kept = self.keep_unmarked(&step, Some((lane, &tree)), None).await;
        kept.map_err(|refusal| refusal.into_halt("your edits in the worktree"))?;
        lane.has_hooks().then(|| self.undo_since(&Spot::of(lane), &tree, "left-over")).transpose()?;
        lane.hands_off.set(before);
        Ok(true)
    }

    /// The user's rebase or merge leaves a submodule at its old commit. That is no edit, and would undo the base's.
    async fn update_lagging_submodules(&self, lane: &Lane, start: &str, tree: String) -> Flow<String> {
        let objects = &lane.objects;
        let mut paths = objects.changed_paths(start, &tree)?;
        paths.retain(|path| objects.is_submodule(start, path) && objects.is_submodule(&tree, path));
        if paths.is_empty() {
            return Ok(tree);
        }
        let history = objects.history(&lane.accepted(), &lane.run.record.base)?;
        let earlier: Vec<&String> = history.iter().filter_map(|commit| commit.parent.as_ref()).collect();
        paths.retain(|path| {
            earlier.iter().any(|commit| objects.entry(commit, path) == objects.entry(&tree, path))
        });
        let updated = objects.with_paths_of(&tree, &paths, start)?;
        if updated != tree {
            lane.checkout.stage_tree(&updated)?;
            self.update_submodules(&Spot::of(lane)).await?;
        }
        Ok(updated)
    }

    /// A repository that the user has made in the worktree, or the packages that they have installed, are no edit.
    fn spare_users_folders(&self, lane: &Lane) -> Result<()> {
        let (checkout, accepted) = (&lane.checkout, lane.accepted());
        let spared = |path: String| match path.strip_suffix('/') {
            Some(repository) => Some(repository.to_owned()),
            None => junk::generated_in(&checkout.path, &path),
        };
        let mut paths: Vec<String> = checkout.untracked()?.into_iter().filter_map(spared).collect();
        paths.dedup();
        paths.retain(|path| lane.objects.entry(&accepted, path).is_none());
        lane.run.leave_out(&paths, "These are repositories of their own, installed packages or bytecode")
    }

    /// Nothing starts on a change that it would be blamed or credited for. Says whether the person's were kept.
    ///
    /// Only where a hook has just run after a writing turn can one be anybody else's, and it is then saved and dropped.
    pub(super) async fn clear_worktrees(&self, will_write: bool) -> Flow<bool> {
        let mut any = false;
        for lane in self.lanes.iter().filter(|lane| !lane.checkout.borrowed) {
            self.settle_head(lane)?;
            let files = match will_write || !self.run.config.sandbox.enabled {
                true => lane.checkout.snapshot(&lane.objects)?,
                false => lane.checkout.recent_snapshot(&lane.objects)?,
            };
            if files == lane.start_tree()? {
                continue;
            }
            match lane.has_hooks() && !lane.hands_off.get() {
                true => drop(self.shelve(&Desk::of(vec![Spot::of(lane)]), "left-over", None)?),
                false => any |= self.keep_persons_edits_in(lane).await?,
            }
        }
        Ok(any)
    }
}
