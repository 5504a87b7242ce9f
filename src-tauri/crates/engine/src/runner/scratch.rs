//! Checkouts for the turns that work beside one that has the worktree.

use std::path::{Path, PathBuf};

use tripdeck_git::Repository;
use tripdeck_protocol::{Place, Turn, ticket};

use super::desk::Spot;
use super::{Flow, Halt, Lane, OUTBOX, Runner};
use crate::start::WORKTREES;
use crate::store::Lock;
use crate::{Kind, Result, files};

impl Runner {
    pub(super) fn scratch_folder(&self, lane: &Lane) -> PathBuf {
        let worktrees = self.run.record.ticket.as_ref().map(|ticket| ticket.paths.worktrees.clone());
        let name = lane
            .run
            .lane
            .as_ref()
            .map_or_else(|| self.run.record.name.clone(), |_| files::name_of(&lane.checkout.path));
        worktrees.unwrap_or_else(|| self.run.git.root.join(WORKTREES)).join(".scratch").join(name)
    }

    pub(super) async fn open_scratch<'a>(&self, turn: &Turn, lane: &'a Lane) -> Flow<Spot<'a>> {
        let (path, commit) = (self.scratch_folder(lane).join(&turn.role), lane.accepted());
        let is_there = turn.role == ticket::REVIEWER && lane.has_snapshot.replace(false);
        if !is_there || self.move_scratch(lane, &path, &commit).await.is_err() {
            self.add_scratch(lane, &path, &commit).await?;
        }
        let spot = Spot { lane, checkout: lane.run.checkout(path)?, scratch: Some(commit) };
        // A ticket's reviewer only reads, and should not wait for an install.
        if turn.commands && turn.access.keeps_changes() {
            self.set_up(&spot, &format!("Set up the {} checkout", turn.role)).await?;
        }
        Ok(spot)
    }

    async fn add_scratch(&self, lane: &Lane, path: &Path, commit: &str) -> Flow {
        let (common, parent) = (&lane.run.git.common_dir, self.scratch_folder(lane));
        let _access = self.scratch_access.lock().await;
        let _lock = Lock::worktrees(common)?;
        files::remove(path)?;
        files::make_dir(&parent)?;
        let sandbox = self.commit_sandbox(lane)?.writable([parent, common.join("worktrees")]);
        self.run_git(lane, Repository::scratch_command(path, commit), "", &sandbox)
            .await?
            .map_or(Ok(()), not_made)
    }

    async fn move_scratch(&self, lane: &Lane, path: &Path, commit: &str) -> Flow {
        let checkout = lane.run.bare_checkout(path.to_owned());
        let sandbox = self.commit_sandbox(lane)?.writable([path.to_owned(), checkout.git_dir()?]);
        self.run_git(lane, checkout.move_command(commit), "", &sandbox).await?.map_or(Ok(()), not_made)
    }

    /// Makes the snapshots of a ticket's reviewer while the developers work, and removes them during a later
    /// turn. In a large repository each takes seconds, which no turn then waits for.
    pub(super) async fn tend_scratch(&self, turns: &[Turn]) {
        if self.kind() != Kind::Ticket || turns.iter().any(|turn| turn.place == Place::Scratch) {
            return;
        }
        let develops = turns.iter().any(|turn| turn.access.keeps_changes());
        // Whatever fails here is done again where it is needed, and reported there.
        for lane in self.lanes.iter().filter(|lane| !lane.has_snapshot.get()) {
            let folder = self.scratch_folder(lane);
            if folder.exists() {
                let git = lane.run.git.clone();
                let _ = tokio::task::spawn_blocking(move || remove_all(&git, &folder)).await;
            }
            // A hook that runs beside a turn would be taken for its agent.
            if develops && !lane.has_hooks() {
                let path = self.scratch_folder(lane).join(ticket::REVIEWER);
                lane.has_snapshot.set(self.add_scratch(lane, &path, &lane.accepted()).await.is_ok());
            }
        }
    }

    /// Call this when no turn is running. Their work is in a record or a saved patch by then.
    pub(super) fn clear_after_turns(&self) -> Result<()> {
        if self.kind() != Kind::Ticket {
            self.remove_scratch_folders()?;
        }
        self.remove_outboxes()
    }

    pub(super) fn remove_scratch_folders(&self) -> Result<()> {
        self.lanes.iter().try_for_each(|lane| {
            lane.has_snapshot.set(false);
            remove_all(&lane.run.git, &self.scratch_folder(lane))
        })
    }

    pub(super) fn remove_outboxes(&self) -> Result<()> {
        self.lanes.iter().try_for_each(|lane| files::remove(&lane.checkout.path.join(OUTBOX)))?;
        files::remove(&self.empty_folder())
    }
}

fn not_made(output: String) -> Flow {
    Err(Halt::blocked(format!("A scratch checkout could not be made:\n{output}\nMend that, then resume.")))
}

fn remove_all(git: &Repository, folder: &Path) -> Result<()> {
    if folder.exists() {
        let _lock = Lock::worktrees(&git.common_dir)?;
        files::entries(folder).iter().try_for_each(|path| git.remove_worktree(path))?;
        files::remove(folder)?;
        // This fails, as it should, while another run has scratch checkouts.
        let _ = folder.parent().map(std::fs::remove_dir);
    }
    Ok(())
}
