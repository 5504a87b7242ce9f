//! Cues to read a repository's runs again. Nothing depends on a cue arriving, so keep a slow timer too.
//!
//! Only the runs' own small folders are watched, never a worktree.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use notify::event::{AccessKind, AccessMode, EventKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tripdeck_protocol::trip::ROOTS;

use crate::store::Store;
use crate::{Repository, Result};

/// Changes that come within this of each other make one cue.
const SETTLE: Duration = Duration::from_millis(15);
/// How often folders that do not exist yet are looked for.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// Watches until it is dropped.
pub struct Watch(mpsc::Sender<Message>);

enum Message {
    Changed,
    End,
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.send(Message::End);
    }
}

impl Repository {
    /// Calls `cue` from another thread whenever a run may have changed.
    pub fn watch(&self, cue: impl Fn() + Send + 'static) -> Watch {
        let (sender, messages) = mpsc::channel();
        let (repository, events) = (self.clone(), sender.clone());
        let on_event = move |event: notify::Result<notify::Event>| {
            // Our own reading must not cue us. A writer's closing does: that is how a dead runner shows.
            let is_reading =
                |kind| matches!(kind, EventKind::Access(how) if how != AccessKind::Close(AccessMode::Write));
            if !event.is_ok_and(|event| is_reading(event.kind)) {
                let _ = events.send(Message::Changed);
            }
        };
        std::thread::spawn(move || {
            // Without a watcher, as when the system's allowance is used up, the caller's timer remains.
            let Ok(mut watcher) = notify::recommended_watcher(on_event) else { return };
            let mut folders = Folders::of(&repository);
            let _ = watcher.watch(&repository.git.common_dir, RecursiveMode::NonRecursive);
            let mut is_changed = true;
            loop {
                if folders.watch_new(&mut watcher) || is_changed {
                    cue();
                }
                is_changed = match messages.recv_timeout(LOOK_AGAIN) {
                    Ok(Message::Changed) => true,
                    Err(RecvTimeoutError::Timeout) => false,
                    Ok(Message::End) | Err(RecvTimeoutError::Disconnected) => return,
                };
                std::thread::sleep(SETTLE);
                for message in messages.try_iter() {
                    let Message::Changed = message else { return };
                    is_changed = true;
                }
            }
        });
        Watch(sender)
    }

    fn watched_folders(&self) -> Result<Vec<PathBuf>> {
        let mut folders = vec![Store::home(&self.git.common_dir)];
        folders.extend(ROOTS.map(|root| self.git.root.join(root)));
        folders.extend(crate::loops::mailboxes_in(&self.git.root));
        for (worktree, branch) in self.git.worktrees()? {
            let Some(name) = branch.strip_prefix("trip/") else { continue };
            let places = ROOTS.map(|root| worktree.join(root).join(name));
            let is_begun = places.iter().any(|place| place.is_dir());
            folders.extend(places.into_iter().filter(|place| !is_begun || place.is_dir()));
        }
        Ok(folders)
    }
}

/// The folders to watch, which grow with each worktree that another tool adds.
struct Folders<'a> {
    repository: &'a Repository,
    watched: BTreeSet<PathBuf>,
    missing: Vec<PathBuf>,
    listed_at: SystemTime,
}

impl<'a> Folders<'a> {
    fn of(repository: &'a Repository) -> Self {
        let missing = repository.watched_folders().unwrap_or_default();
        Self { repository, watched: BTreeSet::new(), missing, listed_at: SystemTime::now() }
    }

    /// Starts watching those that have come to exist, and says whether there were any.
    fn watch_new(&mut self, watcher: &mut RecommendedWatcher) -> bool {
        if self.listed_at.elapsed().unwrap_or(LOOK_AGAIN) >= LOOK_AGAIN && self.may_be_outdated() {
            self.watched.retain(|folder| folder.is_dir());
            self.missing = self.repository.watched_folders().unwrap_or_default();
            self.missing.retain(|folder| !self.watched.contains(folder));
            self.listed_at = SystemTime::now();
        }
        let before = self.watched.len();
        let is_watched =
            |folder: &mut PathBuf| folder.is_dir() && watcher.watch(folder, RecursiveMode::Recursive).is_ok();
        self.watched.extend(self.missing.extract_if(.., is_watched));
        self.watched.len() > before
    }

    /// With some slack, since git makes a worktree's entry before it puts the worktree on its branch.
    fn may_be_outdated(&self) -> bool {
        let changed =
            self.repository.git.common_dir.join("worktrees").metadata().and_then(|it| it.modified());
        changed.is_ok_and(|time| (self.listed_at - 2 * LOOK_AGAIN..=SystemTime::now()).contains(&time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shop() -> (tempfile::TempDir, Repository) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("README.md"), "# Shop").unwrap();
        let git = tripdeck_git::Repository::create(folder.path(), "Tests", "tests@example.invalid", "Begin")
            .unwrap();
        (folder, Repository::open(&crate::Host::detect().unwrap(), &git.root).unwrap())
    }

    #[test]
    fn a_trip_that_another_tool_begins_later_is_watched_too() {
        let (_folder, repository) = shop();
        let (worktree, mut folders) =
            (repository.git.root.join(".worktrees/greet"), Folders::of(&repository));
        let mut watcher = notify::recommended_watcher(|_| {}).unwrap();
        repository.git.add_worktree(&worktree, "trip/greet", "HEAD").unwrap();
        folders.listed_at -= LOOK_AGAIN;
        folders.watch_new(&mut watcher);
        let trip = worktree.join(".workaholic/.trips/greet");
        std::fs::create_dir_all(&trip).unwrap();
        assert!(folders.watch_new(&mut watcher) && folders.watched.contains(&trip));
        assert!(!folders.watch_new(&mut watcher));
    }

    #[test]
    fn no_watch_covers_a_worktrees_code() {
        let (_folder, repository) = shop();
        let (git, worktree) = (&repository.git, repository.git.root.join(".worktrees/greet"));
        git.add_worktree(&worktree, "trip/greet", "HEAD").unwrap();
        let watched = repository.watched_folders().unwrap();
        let covers = |path: PathBuf| watched.iter().any(|folder| path.starts_with(folder));
        assert!(covers(worktree.join(".workaholic/.trips/greet/plan.md")));
        assert!(!covers(worktree.join("node_modules")) && !covers(git.root.join("node_modules")));
    }
}
