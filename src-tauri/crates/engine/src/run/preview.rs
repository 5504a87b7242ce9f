//! What is stored while the user tries a run's product, and what that leaves in the worktrees.

use std::fs::File;
use std::time::{Duration, Instant, SystemTime};

use super::records::FilesBeforePreview;
use super::store::Signal;
use super::{Lane, Run, Store};
use crate::sys::{Code, Problem, Result, files, threads};

const STOP_PATIENCE: Duration = Duration::from_secs(30);
/// The product may write for a moment after its last sign of life.
const GRACE: Duration = Duration::from_millis(200);

pub struct Preview<'a>(&'a Run);

impl<'a> Preview<'a> {
    /// The id of its log.
    pub const TURN: &'static str = "try";

    pub(super) fn of(run: &'a Run) -> Self {
        Self(run)
    }

    /// It has a lock, a stop signal and a log, as a run has.
    pub fn store(&self) -> Store {
        Store::at(self.0.store.dir.join("tryout"))
    }

    /// Returns when nothing of it is left running.
    pub fn end(&self) -> Result<()> {
        let store = self.store();
        let deadline = Instant::now() + STOP_PATIENCE;
        while store.is_locked() {
            if Instant::now() > deadline {
                let cause =
                    format!("The product of `{}` was told to stop, but is still running.", self.0.name());
                return Err(
                    Problem::new(Code::Held, cause).hint("End the command or the window that started it.")
                );
            }
            store.signal(Signal::Stop)?;
            std::thread::sleep(threads::POLL / 2);
        }
        self.settle()
    }

    /// Notes a lane's new files, to tell those that the product adds. While the user has the worktree, all are theirs.
    pub fn begin(&self, lane: &Lane) -> Result<()> {
        if lane.is_in_place() || self.0.is_taken_over() {
            return Ok(());
        }
        lane.store.put(&FilesBeforePreview(lane.checkout()?.own_untracked()?.into_iter().collect()))
    }

    /// Ctrl-C or closing the window ends it without a word, so the note says until when it ran.
    pub fn beat(&self, lane: &Lane) {
        // At worst a file of the product's is taken for the user's, which is the safe error.
        let _ = File::open(lane.store.path_of::<FilesBeforePreview>())
            .and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// The files that have appeared in a lane's worktree while the product ran.
    pub fn leftovers(&self, lane: &Lane) -> Result<Vec<String>> {
        let Some(FilesBeforePreview(before)) = lane.store.get()? else { return Ok(Vec::new()) };
        if !lane.has_worktree() {
            return Ok(Vec::new());
        }
        let end = files::modified(&lane.store.path_of::<FilesBeforePreview>()).map(|time| time + GRACE);
        let mut paths = lane.checkout()?.own_untracked()?;
        paths.retain(|path| !before.contains(path) && files::modified(&lane.worktree.join(path)) <= end);
        Ok(paths.iter().map(|path| path.trim_end_matches('/').to_owned()).collect())
    }

    /// Keeps those out of the commits from now on.
    pub fn settle(&self) -> Result<()> {
        for lane in self.0.lanes() {
            lane.leave_out(&self.leftovers(&lane)?, "Try it left these")?;
            lane.store.remove::<FilesBeforePreview>()?;
        }
        Ok(())
    }
}
