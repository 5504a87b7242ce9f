//! What is stored of a repository's backlog and its merge queue.
//!
//! ```text
//! tripdeck/backlog/
//!   backlog.json     the tasks, the queue and the night; `backlog.lock` is held while it is changed
//!   dispatcher.lock  held by the dispatcher; `dispatcher.pid` has its number, and `dispatcher.log` what it has done
//! ```

mod night;
mod queue;
mod task;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use night::{Halt, Night};
pub use queue::{Entry, Fault, Stage};
use serde::{Deserialize, Serialize};
pub use task::{Hold, Task};
use tripdeck_git::{CommitId, Repository as Git};

use super::store::FORMAT_VERSION;
use super::{Run, Store};
use crate::sys::files::{self, Durability};
use crate::sys::{Host, Lock, Problem, Result, detached};

/// The first argument of a program that is started as a dispatcher. The repository's root follows.
pub const DISPATCHER_ARGUMENT: &str = "--internal-dispatcher";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Backlog {
    pub version: u32,
    /// In the order in which they start.
    pub tasks: Vec<Task>,
    /// Oldest first.
    pub queue: Vec<Entry>,
    /// The last time that the user ran the backlog.
    pub night: Option<Night>,
    /// By the name of a task or a run.
    pub troubles: BTreeMap<String, Trouble>,
    /// Whether the forge protects a branch, as it last said.
    pub protected: BTreeMap<String, bool>,
}

/// A move of the dispatcher's that has failed. It is not tried again until the user says so, or another is due.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub key: String,
    pub reason: String,
}

impl Backlog {
    pub fn task(&self, name: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| *task.name == *name)
    }

    pub fn entry(&self, run: &str) -> Option<&Entry> {
        self.queue.iter().find(|entry| entry.run == run)
    }

    pub fn entry_mut(&mut self, run: &str) -> Option<&mut Entry> {
        self.queue.iter_mut().find(|entry| entry.run == run)
    }

    pub fn open_night(&self) -> Option<&Night> {
        self.night.as_ref().filter(|night| night.ended_at.is_none())
    }

    pub fn open_night_mut(&mut self) -> Option<&mut Night> {
        self.night.as_mut().filter(|night| night.ended_at.is_none())
    }

    /// The last night's base, while that night is open or has left tasks that have yet to start.
    pub fn unfinished_base(&self) -> Option<&str> {
        let night = self.night.as_ref()?;
        let is_left = |task: &Task, end: &String| task.started_at.is_none() && task.added_at <= *end;
        let is_unfinished =
            night.ended_at.as_ref().is_none_or(|end| self.tasks.iter().any(|task| is_left(task, end)));
        is_unfinished.then_some(&night.base)
    }

    /// Whether the queue sees to the run once it is done.
    pub fn will_merge(&self, run: &str) -> bool {
        self.entry(run).is_some() || self.task(run).is_some_and(|task| task.merge && task.hold.is_none())
    }

    /// Whether a run's base has code that merged by itself this night, and that no person has seen.
    pub fn has_unseen_code(&self, run: &Run, base: &CommitId) -> bool {
        let is_of_night = self.open_night().is_some() || self.task(run.name()).is_some();
        let seen = self.night.as_ref().and_then(|night| night.last_seen.as_ref());
        is_of_night && seen.is_some_and(|seen| !run.git.objects.contains(seen, base))
    }
}

#[derive(Clone)]
pub struct BacklogFiles {
    pub common_dir: PathBuf,
    root: PathBuf,
}

impl BacklogFiles {
    pub fn of(git: &Git) -> Self {
        Self { common_dir: git.common_dir.clone(), root: git.root.clone() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        Store::home(&self.common_dir).join("backlog").join(name)
    }

    pub fn exist(&self) -> bool {
        self.path("backlog.json").exists()
    }

    pub fn read(&self) -> Result<Backlog> {
        let path = self.path("backlog.json");
        let Some(bytes) = files::read(&path)? else { return Ok(Backlog::default()) };
        check_version(&path, &bytes)?;
        serde_json::from_slice(&bytes).map_err(|error| damaged(&path, &error))
    }

    /// Nothing is written if `change` fails. It must not call this again.
    pub fn change<T>(&self, change: impl FnOnce(&mut Backlog) -> Result<T>) -> Result<T> {
        files::make_private_dir(&Store::home(&self.common_dir))?;
        let _lock = Lock::wait_for(&self.path("backlog.lock"))?;
        let before = self.read()?;
        let mut after = before.clone();
        let value = change(&mut after)?;
        if after != before {
            after.version = FORMAT_VERSION;
            files::write_json(&self.path("backlog.json"), &after, Durability::OnDisk)?;
        }
        Ok(value)
    }

    pub fn is_dispatching(&self) -> bool {
        Lock::is_held(&self.path("dispatcher.lock"))
    }

    /// Starts a dispatcher, unless one is there. That ends at once if there is nothing to do.
    pub fn wake(&self, host: &Host) -> Result<()> {
        if !self.exist() || self.is_dispatching() {
            return Ok(());
        }
        let mut command = Command::new(&host.program);
        command.arg(DISPATCHER_ARGUMENT).arg(&self.root).current_dir(&self.root);
        detached::start(command, &self.path("dispatcher.log"))
    }

    /// For when a run has changed that the backlog may be waiting for.
    pub fn wake_for(run: &Run) {
        let files = Self::of(&run.git);
        let is_known =
            |backlog: Backlog| backlog.task(run.name()).is_some() || backlog.entry(run.name()).is_some();
        if files.read().is_ok_and(is_known)
            && let Err(problem) = files.wake(&run.host)
        {
            tracing::warn!("The backlog does not go on: {problem}");
        }
    }
}

fn check_version(path: &Path, bytes: &[u8]) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let Versioned { version } = serde_json::from_slice(bytes).map_err(|error| damaged(path, &error))?;
    if version > FORMAT_VERSION {
        let cause =
            format!("The backlog was stored in format {version}; this Tripdeck reads {FORMAT_VERSION}.");
        return Err(Problem::refused(cause).hint("Upgrade Tripdeck. Nothing was changed."));
    }
    Ok(())
}

fn damaged(path: &Path, error: &serde_json::Error) -> Problem {
    Problem::at(path)(error)
        .hint("Correct that file, or move it away to begin a new backlog. The runs are not affected.")
}
