//! Says which of a repository's runs have changed. Only the runs' own small folders are watched, never a worktree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use notify::event::{AccessKind, AccessMode, EventKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::Followed;
use super::holders::Holders;
use super::rows::{Rows, Topic};
use crate::repository::{Repository, WatchedFolder};
use crate::run::Store;
use crate::run::records::{FilesBeforePreview, Stored};
use crate::sys::files;
use crate::wire::EngineEvent;

/// Changes that come within this of each other make one event.
const SETTLE: Duration = Duration::from_millis(15);
/// How often folders that do not exist yet are looked for.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// Watches until it is dropped.
pub struct Watch(mpsc::Sender<Message>);

enum Message {
    Changed(notify::Result<notify::Event>),
    End,
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.send(Message::End);
    }
}

/// With `followed` it sends each changed run's entry too, and more of the runs that are followed, and looks for the changes that it has missed.
pub fn watch(repository: &Repository, followed: Option<Followed>) -> Watch {
    let (sender, messages) = mpsc::channel();
    let changes = sender.clone();
    let on_change = move |event: notify::Result<notify::Event>| {
        // Our own reading is no change. A writer's closing is: that is how a dead runner shows.
        let is_reading =
            |kind| matches!(kind, EventKind::Access(how) if how != AccessKind::Close(AccessMode::Write));
        if !event.as_ref().is_ok_and(|event| is_reading(event.kind)) {
            let _ = changes.send(Message::Changed(event));
        }
    };
    let releases = sender.clone();
    let on_release = move |path| {
        let closed = notify::Event::new(EventKind::Access(AccessKind::Close(AccessMode::Write)));
        let _ = releases.send(Message::Changed(Ok(closed.add_path(path))));
    };
    // Only inotify reports a closing.
    let holders = (!cfg!(target_os = "linux")).then(|| Holders::new(&repository.git.common_dir, on_release));
    let repository = repository.clone();
    std::thread::spawn(move || {
        // Without a watcher, as when the system's allowance is used up, the timers remain.
        let watcher = notify::recommended_watcher(on_change).ok();
        let rows = followed.map(|followed| Rows::of(&repository, followed));
        report_changes(&repository, watcher, holders, rows, &messages);
    });
    Watch(sender)
}

fn report_changes(
    repository: &Repository,
    mut watcher: Option<RecommendedWatcher>,
    holders: Option<Holders>,
    mut rows: Option<Rows>,
    messages: &mpsc::Receiver<Message>,
) {
    let mut folders = Folders::of(repository);
    if let Some(watcher) = &mut watcher {
        let _ = watcher.watch(&repository.git.common_dir, RecursiveMode::NonRecursive);
    }
    let mut topics = BTreeSet::from([Topic::All]);
    loop {
        topics.extend(watcher.iter_mut().flat_map(|watcher| folders.watch_new(watcher)));
        if let Some(holders) = &holders {
            for topic in &topics {
                match topic {
                    Topic::Run(name) => holders.await_run(name),
                    Topic::All | Topic::Backlog => holders.await_all(),
                }
            }
        }
        if let Some(rows) = &mut rows {
            topics.extend(rows.missed());
            rows.send(&topics);
        }
        emit(repository, std::mem::take(&mut topics));

        let first = match messages.recv_timeout(LOOK_AGAIN) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        std::thread::sleep(SETTLE);
        for message in [first].into_iter().chain(messages.try_iter()) {
            match message {
                Message::End => return,
                Message::Changed(Ok(event)) if !event.need_rescan() => {
                    topics.extend(event.paths.iter().filter_map(|path| folders.topic(path, event.kind)));
                    if event.kind.is_remove() {
                        event.paths.iter().for_each(|path| folders.note_removal(path));
                    }
                }
                Message::Changed(_) => topics.extend([Topic::All]),
            }
        }
    }
}

fn emit(repository: &Repository, topics: BTreeSet<Topic>) {
    let root = repository.git.root.display().to_string();
    let mut runs = Vec::new();
    for topic in topics {
        match topic {
            Topic::Backlog => repository.engine.emit(EngineEvent::BacklogChanged { root: root.clone() }),
            Topic::All => return repository.engine.emit(EngineEvent::ListChanged { root }),
            Topic::Run(name) => runs.push(name),
        }
    }
    if !runs.is_empty() {
        repository.engine.emit(EngineEvent::RunsChanged { root, runs });
    }
}

/// The folders to watch, which grow with each worktree that another tool adds.
struct Folders<'a> {
    repository: &'a Repository,
    home: PathBuf,
    /// Each with whether it is one run's.
    watched: BTreeMap<PathBuf, bool>,
    missing: Vec<(PathBuf, bool)>,
    listed_at: SystemTime,
}

impl<'a> Folders<'a> {
    fn of(repository: &'a Repository) -> Self {
        let home = Store::home(&repository.git.common_dir);
        let mut folders = Self {
            repository,
            home,
            watched: BTreeMap::new(),
            missing: Vec::new(),
            listed_at: SystemTime::now(),
        };
        folders.list();
        folders
    }

    fn list(&mut self) {
        self.watched.retain(|folder, _| folder.is_dir());
        let of_kinds = self
            .repository
            .engine
            .kinds
            .iter()
            .flat_map(|kind| kind.views.watched_folders(&self.repository.git).unwrap_or_default());
        let of_kinds = of_kinds.map(|folder| match folder {
            WatchedFolder::OfRun(path) => (path, true),
            WatchedFolder::OfRuns(path) => (path, false),
        });
        self.missing = of_kinds
            .chain([(self.home.clone(), false)])
            .filter(|(path, _)| !self.watched.contains_key(path))
            .collect();
        self.listed_at = SystemTime::now();
    }

    /// Starts watching those that have come to exist, and says what they are about.
    fn watch_new(&mut self, watcher: &mut RecommendedWatcher) -> Vec<Topic> {
        if self.listed_at.elapsed().unwrap_or(LOOK_AGAIN) >= LOOK_AGAIN && self.may_be_outdated() {
            self.list();
        }
        let is_watched = |(folder, _): &mut (PathBuf, bool)| {
            folder.is_dir() && watcher.watch(folder, RecursiveMode::Recursive).is_ok()
        };
        let new: Vec<_> = self.missing.extract_if(.., is_watched).collect();
        let topics =
            new.iter().map(
                |(folder, is_one_runs)| {
                    if *is_one_runs { Topic::Run(files::name_of(folder)) } else { Topic::All }
                },
            );
        let topics = topics.collect();
        self.watched.extend(new);
        topics
    }

    /// A watch ends with its folder, even if another takes that one's place at once.
    fn note_removal(&mut self, path: &Path) {
        self.missing.extend(self.watched.remove_entry(path));
    }

    /// With some slack, since git makes a worktree's entry before it puts the worktree on its branch.
    fn may_be_outdated(&self) -> bool {
        let changed = files::modified(&self.repository.git.common_dir.join("worktrees"));
        changed.is_some_and(|time| (self.listed_at - 2 * LOOK_AGAIN..=SystemTime::now()).contains(&time))
    }

    fn topic(&self, path: &Path, kind: EventKind) -> Option<Topic> {
        if let Ok(below) = path.strip_prefix(&self.home) {
            let mut parts = below.iter().map(|part| part.to_string_lossy());
            let folder = parts.next()?;
            return match (&*folder, parts.next()) {
                ("runs", None) => Some(Topic::All),
                // Try it touches this ten times a second.
                ("runs", Some(_)) if path.ends_with(FilesBeforePreview::FILE) => None,
                ("runs", Some(name)) => Some(Topic::Run(name.into_owned())),
                ("backlog", Some(file))
                    if ["backlog.json", "dispatcher.pid", "dispatcher.lock"].contains(&&*file) =>
                {
                    Some(Topic::Backlog)
                }
                // A lock's holder touches it ten times a second, and closes it when it dies.
                ("operations", Some(file)) if matches!(kind, EventKind::Access(_)) => {
                    Some(Topic::Run(file.strip_suffix(".lock")?.to_owned()))
                }
                ("operations", Some(file)) => Some(Topic::Run(file.strip_suffix(".json")?.to_owned())),
                _ => None,
            };
        }
        let found = path.ancestors().find_map(|folder| self.watched.get_key_value(folder));
        Some(match found {
            Some((folder, true)) => Topic::Run(files::name_of(folder)),
            Some((folder, false)) => match path.strip_prefix(folder).ok()?.iter().next() {
                Some(name) => Topic::Run(name.to_string_lossy().into_owned()),
                None => Topic::All,
            },
            // Git's own files, so a base may have moved.
            None => Topic::All,
        })
    }
}

#[cfg(test)]
mod tests {
    use notify::event::ModifyKind;

    use super::*;
    use crate::testing::Shop;

    #[test]
    fn a_change_is_about_the_run_whose_file_it_is() {
        let shop = Shop::new("");
        let repository = shop.repository();
        let mut folders = Folders::of(&repository);
        folders.watched.extend([(shop.root.join("plans"), false), (shop.root.join("mailbox"), true)]);
        let topic = |path: &str| folders.topic(&shop.root.join(path), EventKind::Modify(ModifyKind::Any));
        let run = |name: &str| Some(Topic::Run(name.to_owned()));

        assert_eq!(topic(".git/tripdeck/runs/v1.2/attempts/lead.1.json"), run("v1.2"));
        assert_eq!(topic(".git/tripdeck/operations/v1.2.json"), run("v1.2"));
        assert_eq!(topic("plans/greet/plan.md"), run("greet"));
        assert_eq!(topic("mailbox/STATE.md"), run("mailbox"));
        assert_eq!(topic(".git/HEAD"), Some(Topic::All));
        for unrelated in [
            ".git/tripdeck",
            ".git/tripdeck/operations/v1.2.lock",
            ".git/tripdeck/worktrees.lock",
            ".git/tripdeck/runs/v1.2/trying.json",
        ] {
            assert_eq!(topic(unrelated), None, "{unrelated}");
        }
    }

    #[test]
    fn a_folder_that_comes_to_exist_is_watched_from_then_on() {
        let shop = Shop::new("");
        let repository = shop.repository();
        let mut folders = Folders::of(&repository);
        let mut watcher = notify::recommended_watcher(|_| {}).unwrap();
        assert_eq!(folders.watch_new(&mut watcher), []);
        shop.run("demo");
        assert_eq!(folders.watch_new(&mut watcher), [Topic::All]);
        assert_eq!(folders.watch_new(&mut watcher), []);
        folders.note_removal(&shop.root.join(".git/tripdeck"));
        assert_eq!(folders.watch_new(&mut watcher), [Topic::All]);
    }
}
