//! Where a turn works: the run's worktrees, checkouts of its own, or an empty folder.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use tripdeck_git::Checkout;
use tripdeck_protocol::{Place, Turn};

use super::{Flow, Lane, Runner};
use crate::{Problem, files};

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
    pub(super) fn empty_folder(&self) -> PathBuf {
        let run = BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.run.store.dir);
        self.run.host.data_dir().join("empty").join(format!("{run:016x}"))
    }
}
