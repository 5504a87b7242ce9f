//! Where a turn works: the run's worktrees, checkouts of its own, or an empty folder.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use tripdeck_git::{Checkout, Repository};
use tripdeck_protocol::{Place, Turn};

use super::{Flow, Halt, Lane, OUTBOX, Runner};
use crate::start::WORKTREES;
use crate::store::Lock;
use crate::{Problem, Result, files};

pub(super) struct Desk<'a> {
    /// The working folder: the first checkout, if there is any.
    pub folder: PathBuf,
    pub spots: Vec<Spot<'a>>,
}

/// One repository's checkout on a desk.
pub(super) struct Spot<'a> {
    pub lane: &'a Lane,
    pub checkout: Checkout,
    /// The commit that it is at, if it is a scratch checkout and not the lane's worktree.
    pub scratch: Option<String>,
}

impl<'a> Spot<'a> {
    pub fn of(lane: &'a Lane) -> Self {
        Self { lane, checkout: lane.checkout.clone(), scratch: None }
    }
}

impl<'a> Desk<'a> {
    pub fn of(spots: Vec<Spot<'a>>) -> Self {
        Self { folder: spots.first().map(|spot| spot.checkout.path.clone()).unwrap_or_default(), spots }
    }

    pub fn is_worktree(&self) -> bool {
        self.spots.first().is_some_and(|spot| spot.scratch.is_none())
    }
}

impl Runner {
    /// The worktree of one repository or, for `None`, of all.
    pub(super) fn main_desk(&self, repo: Option<&str>) -> Desk<'_> {
        Desk::of(self.lanes_of(repo).into_iter().map(Spot::of).collect())
    }

    pub(super) fn scratch_folder(&self, lane: &Lane) -> PathBuf {
        let worktrees = self.run.record.ticket.as_ref().map(|ticket| ticket.paths.worktrees.clone());
        let name = lane
            .run
            .lane
            .as_ref()
            .map_or_else(|| self.run.record.name.clone(), |_| files::name_of(&lane.checkout.path));
        worktrees.unwrap_or_else(|| self.run.git.root.join(WORKTREES)).join(".scratch").join(name)
    }

    pub(super) async fn open_desk(&self, turn: &Turn) -> Flow<Desk<'_>> {
        match turn.place {
            Place::Worktree => Ok(self.main_desk(turn.repo.as_deref())),
            Place::Scratch => {
                let mut spots = Vec::new();
                for lane in self.lanes_of(turn.repo.as_deref()) {
                    spots.push(self.open_scratch(turn, lane).await?);
                }
                Ok(Desk::of(spots))
            }
            Place::Empty => {
                let folder = self.empty_folder();
                files::remove(&folder).and_then(|()| files::make_dir(&folder))?;
                Ok(Desk {
                    folder: dunce::canonicalize(&folder).map_err(Problem::at(&folder))?,
                    spots: Vec::new(),
                })
            }
        }
    }

    /// Outside the repository, so that no client finds the project by looking upward.
    fn empty_folder(&self) -> PathBuf {
        let run = BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.run.store.dir);
        self.run.host.data_dir().join("empty").join(format!("{run:016x}"))
    }

    async fn open_scratch<'a>(&self, turn: &Turn, lane: &'a Lane) -> Flow<Spot<'a>> {
        let (git, parent) = (&lane.run.git, self.scratch_folder(lane));
        let (path, commit) = (parent.join(&turn.role), lane.accepted());
        {
            let _access = self.worktree_access.lock().await;
            let _lock = Lock::worktrees(&git.common_dir)?;
            files::remove(&path)?;
            files::make_dir(&parent)?;
            let sandbox = self.commit_sandbox(lane)?.writable([parent, git.common_dir.join("worktrees")]);
            let made = self.run_git(lane, Repository::scratch_command(&path, &commit), "", &sandbox).await?;
            if let Some(output) = made {
                return Err(Halt::blocked(format!(
                    "A scratch checkout could not be made:\n{output}\nMend that, then resume."
                )));
            }
        }
        let spot = Spot { lane, checkout: lane.run.checkout(path)?, scratch: Some(commit) };
        // A ticket's reviewer only reads, and should not wait for an install.
        if turn.commands && turn.access.keeps_changes() {
            self.set_up(&spot, &format!("Set up the {} checkout", turn.role)).await?;
        }
        Ok(spot)
    }

    /// Call this when no turn is running. Their work is in a record or a saved patch by then.
    pub(super) fn remove_scratch_folders(&self) -> Result<()> {
        for lane in &self.lanes {
            let parent = self.scratch_folder(lane);
            if parent.exists() {
                let _lock = Lock::worktrees(&lane.run.git.common_dir)?;
                files::entries(&parent).iter().try_for_each(|path| lane.run.git.remove_worktree(path))?;
                files::remove(&parent)?;
                // This fails, as it should, while another run has scratch checkouts.
                let _ = parent.parent().map(std::fs::remove_dir);
            }
            files::remove(&lane.checkout.path.join(OUTBOX))?;
        }
        files::remove(&self.empty_folder())
    }
}
