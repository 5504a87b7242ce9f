//! A run's worktrees and scratch checkouts: making them, telling whose changes are in them, committing, and removing them.

mod background;
pub mod commit;
pub mod creation;
mod hooks;
mod ignored_files;
mod inspection;
pub mod irreplaceable;
pub mod junk;
mod lane;
mod ownership;
pub mod removal;
pub mod restoration;
pub mod scratch;
pub mod secrets;
pub mod setup;
pub mod submodules;
pub mod users_checkout;
mod workdir;

use std::sync::{Arc, Mutex, MutexGuard};

use tripdeck_protocol::{Access, Turn};

pub use hooks::{AtMerge, Hooks, check_has_run};
pub use ignored_files::IgnoredFiles;
pub use inspection::{Author, DOCUMENTS_RULE, Inspection};
pub use lane::Worktree;
pub use ownership::{Event, Owner};
pub use workdir::{Edit, Workdir, WorkdirCheckout};

use crate::exec::Executor;
use crate::run::records::CrashMarker;
use crate::run::{LaneId, Store};
use crate::sys::{Result, threads};
use ownership::Ownership;

/// All of a run's worktrees, while a process works in them.
pub struct Worktrees {
    store: Store,
    /// Never empty.
    all: Vec<Worktree>,
    exclusive: Mutex<()>,
}

impl Worktrees {
    pub fn open(executor: &Arc<Executor>) -> Result<Self> {
        let open = |lane| Worktree::open(lane, executor.clone());
        let all = executor.run.lanes().into_iter().map(open).collect::<Result<_>>()?;
        Ok(Self { store: executor.run.store.clone(), all, exclusive: Mutex::default() })
    }

    pub fn all(&self) -> &[Worktree] {
        &self.all
    }

    /// Those that are the run's own, and not the user's checkout.
    pub fn own(&self) -> impl Iterator<Item = &Worktree> {
        self.all.iter().filter(|worktree| !worktree.lane.is_in_place())
    }

    pub fn first(&self) -> &Worktree {
        &self.all[0]
    }

    pub fn get(&self, lane: &LaneId) -> Option<&Worktree> {
        self.all.iter().find(|worktree| worktree.lane.id == *lane)
    }

    /// The one that a turn names, or else all of them.
    pub fn of_turn<'a>(&'a self, turn: &Turn) -> Vec<&'a Worktree> {
        let is_meant =
            |worktree: &&Worktree| turn.repo.as_ref().is_none_or(|repo| repo == worktree.lane.id.as_str());
        self.all.iter().filter(is_meant).collect()
    }

    /// The one that a turn's code belongs to.
    pub fn main_of(&self, turn: &Turn) -> &Worktree {
        self.of_turn(turn).first().copied().unwrap_or(self.first())
    }

    pub fn workdir(&self) -> Workdir<'_> {
        Workdir::in_worktrees(&self.all)
    }

    /// Turns run on threads of their own, and hold this for all but their programs and their waits.
    pub fn lock(&self) -> MutexGuard<'_, ()> {
        threads::lock(&self.exclusive)
    }

    /// Says what runs next can do to the code.
    pub fn begin_work(&self, access: Access) -> Result<()> {
        self.tell_all(&Event::WorkBegins(access))
    }

    pub fn tell_all(&self, event: &Event) -> Result<()> {
        self.all.iter().try_for_each(|worktree| worktree.tell(event))?;
        self.write_crash_marker()
    }

    pub fn write_crash_marker(&self) -> Result<()> {
        self.store.put(&self.crash_marker())
    }

    pub fn crash_marker(&self) -> CrashMarker {
        Ownership::crash_marker(self.all.iter().map(|worktree| (&worktree.lane.id, worktree.owner())))
    }
}
