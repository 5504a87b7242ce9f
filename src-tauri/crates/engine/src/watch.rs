//! Cues to read a repository's runs again. Nothing depends on a cue arriving, so keep a slow timer too.
//!
//! Only the runs' own small folders are watched, never a worktree.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, EventKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tripdeck_protocol::trip::ROOTS;

use crate::store::Store;
use crate::{Repository, Result};

/// Changes that come within this of each other make one cue.
const SETTLE: Duration = Duration::from_millis(15);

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
            let mut missing = repository.watched_folders().unwrap_or_default();
            let _ = watcher.watch(&repository.git.common_dir, RecursiveMode::NonRecursive);
            loop {
                watch_existing(&mut watcher, &mut missing);
                cue();
                let Ok(Message::Changed) = messages.recv() else { return };
                std::thread::sleep(SETTLE);
                if messages.try_iter().any(|message| matches!(message, Message::End)) {
                    return;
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
            let name = branch.strip_prefix("trip/");
            folders
                .extend(name.into_iter().flat_map(|name| ROOTS.map(|root| worktree.join(root).join(name))));
        }
        Ok(folders)
    }
}

/// Starts watching those folders that exist by now, and leaves the others in the list.
fn watch_existing(watcher: &mut RecommendedWatcher, folders: &mut Vec<PathBuf>) {
    folders.retain(|folder| !folder.is_dir() || watcher.watch(folder, RecursiveMode::Recursive).is_err());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_watch_covers_a_worktrees_code() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("README.md"), "# Shop").unwrap();
        let git = tripdeck_git::Repository::create(folder.path(), "Tests", "tests@example.invalid", "Begin")
            .unwrap();
        let worktree = git.root.join(".worktrees/greet");
        git.add_worktree(&worktree, "trip/greet", "HEAD").unwrap();
        let repository = Repository::open(&crate::Host::detect().unwrap(), &git.root).unwrap();
        let watched = repository.watched_folders().unwrap();
        let covers = |path: PathBuf| watched.iter().any(|folder| path.starts_with(folder));
        assert!(covers(worktree.join(".workaholic/.trips/greet/plan.md")));
        assert!(!covers(worktree.join("node_modules")) && !covers(git.root.join("node_modules")));
    }
}
