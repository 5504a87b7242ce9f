//! Checkouts for the turns that work beside one that has the worktree.

use std::path::{Path, PathBuf};

use tripdeck_git::Repository;
use tripdeck_protocol::Turn;

use super::desk::Spot;
use super::{Flow, Halt, Lane, OUTBOX, Runner};
use crate::run::Run;
use crate::store::Lock;
use crate::{Kind, Result, files};

impl Run {
    pub(super) fn scratch_folder(&self) -> PathBuf {
        let name = self.lane.as_ref().map_or(self.record.name.clone(), |_| files::name_of(&self.worktree()));
        self.worktree_dir().join(".scratch").join(name)
    }

    pub(crate) fn remove_scratch(&self) -> Result<()> {
        if !self.scratch_folder().exists() {
            return Ok(());
        }
        let _lock = Lock::worktrees(&self.git.common_dir)?;
        self.remove_scratch_under_lock()
    }

    pub(crate) fn remove_scratch_under_lock(&self) -> Result<()> {
        let folder = self.scratch_folder();
        files::entries(&folder)?.iter().try_for_each(|path| self.git.remove_worktree(path))?;
        files::remove(&folder)?;
        // This fails, as it should, while another run has scratch checkouts.
        let _ = folder.parent().map(std::fs::remove_dir);
        Ok(())
    }
}

impl Runner {
    pub(super) async fn open_scratch<'a>(&self, turn: &Turn, lane: &'a Lane) -> Flow<Spot<'a>> {
        let (path, commit) = (lane.run.scratch_folder().join(&turn.role), lane.accepted());
        match self.kind() {
            Kind::Ticket => lane.open_snapshot().await?,
            _ => self.add_scratch(lane, &path, &commit).await?,
        }
        let spot = Spot { lane, checkout: lane.run.checkout(path)?, scratch: Some(commit) };
        // A turn that only reads should not wait for an install.
        if turn.commands && turn.access.keeps_changes() {
            self.set_up(&spot, &format!("Set up the {} checkout", turn.role)).await?;
        }
        Ok(spot)
    }

    async fn add_scratch(&self, lane: &Lane, path: &Path, commit: &str) -> Flow {
        let (common, parent) = (&lane.run.git.common_dir, lane.run.scratch_folder());
        let _access = self.scratch_access.lock().await;
        // What an errand could not remove is tried again here.
        let _ = lane.await_errands().await;
        let _lock = Lock::worktrees(common)?;
        lane.run.git.remove_worktree(path)?;
        files::make_dir(&parent)?;
        let sandbox = self.commit_sandbox(lane)?.writable([parent, common.join("worktrees")]);
        self.run_git(lane, Repository::scratch_command(path, commit), "", &sandbox)
            .await?
            .map_or(Ok(()), not_made)
    }

    /// Call this when no turn is running. Their work is in a record or a saved patch by then.
    pub(super) fn clear_after_turns(&self) -> Result<()> {
        if self.kind() != Kind::Ticket && self.run.scratch_folder().exists() {
            // With its dependencies installed, a checkout takes seconds to delete.
            self.first().send(|run, _| run.remove_scratch());
        }
        self.remove_outboxes()
    }

    pub(super) fn remove_scratch_folders(&self) -> Result<()> {
        self.lanes.iter().try_for_each(|lane| {
            // Whatever came of them goes now.
            let _ = lane.errands.take().finish();
            lane.run.remove_scratch()
        })
    }

    pub(super) fn remove_outboxes(&self) -> Result<()> {
        self.lanes.iter().try_for_each(|lane| files::remove(&lane.checkout.path.join(OUTBOX)))?;
        files::remove(&self.empty_folder())
    }
}

pub(super) fn not_made(output: String) -> Flow {
    Err(Halt::blocked(format!("A scratch checkout could not be made:\n{output}\nMend that, then resume.")))
}
