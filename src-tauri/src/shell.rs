//! The repositories that are open. Commands reach no others.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use specta::Type;
use tauri::AppHandle;
use tauri_specta::Event;
use tripdeck_engine::{Code, Host, Problem, Repository, RepositoryInfo, Result, RunSummary, Watch};

use crate::ahead::Ahead;

/// A cue to read a repository's runs again.
#[derive(Debug, Clone, Serialize, Type, Event)]
pub struct Changed {
    root: String,
}

/// Another start of the program handed a repository over.
#[derive(Debug, Clone, Serialize, Type, Event)]
pub struct Opened {
    pub repository: RepositoryInfo,
}

#[derive(Debug, Serialize, Type)]
pub struct Listing {
    repository: RepositoryInfo,
    /// Absent unless they were read ahead in time, and without a failure.
    runs: Option<Vec<RunSummary>>,
}

struct Open {
    info: RepositoryInfo,
    repository: Repository,
    _watch: Watch,
}

pub struct Shell {
    pub app: AppHandle,
    pub host: Host,
    /// The folder that the program was started with.
    launch_folder: Option<PathBuf>,
    open: Mutex<Vec<Open>>,
    ahead: Ahead<Result<Vec<RunSummary>>>,
}

impl Shell {
    pub fn new(app: AppHandle, host: Host, launch_folder: Option<PathBuf>) -> Self {
        Self { app, host, launch_folder, open: Mutex::default(), ahead: Ahead::new() }
    }

    fn list(&self) -> MutexGuard<'_, Vec<Open>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens the remembered repositories. One that is away, as on an unplugged disk, stays remembered.
    pub fn repositories(&self) -> Result<Vec<RepositoryInfo>> {
        let open = |root: &String| {
            let repository =
                self.repository(root).or_else(|_| Repository::open(&self.host, Path::new(root))).ok()?;
            (repository.info().root == *root).then(|| self.watch(repository))
        };
        Ok(self.host.remembered_repositories()?.iter().filter_map(open).collect())
    }

    /// Begins to list the remembered repositories' runs. What fails here fails again when the page asks.
    pub fn read_ahead(&self) {
        for RepositoryInfo { root, .. } in self.repositories().unwrap_or_default() {
            if let Ok(repository) = self.repository(&root) {
                self.ahead.begin(root, move || repository.runs());
            }
        }
    }

    /// Waits for no listing, so that a slow one does not hold back the others.
    pub fn first_listings(&self) -> Result<Vec<Listing>> {
        let listing = |repository: RepositoryInfo| {
            let runs = self.ahead.take_if_done(&repository.root).and_then(Result::ok);
            Listing { runs, repository }
        };
        Ok(self.repositories()?.into_iter().map(listing).collect())
    }

    pub fn runs(&self, root: &str) -> Result<Vec<RunSummary>> {
        let repository = self.repository(root)?;
        self.ahead.take(root).unwrap_or_else(|| repository.runs())
    }

    /// The page calls this once it listens for changes, and relies on every later listing being fresh.
    pub fn launch(&self) -> Result<Option<RepositoryInfo>> {
        self.ahead.end();
        self.launch_folder.as_ref().map(|folder| self.open(folder)).transpose()
    }

    pub fn open(&self, folder: &Path) -> Result<RepositoryInfo> {
        self.add(Repository::open(&self.host, folder)?)
    }

    pub fn add(&self, repository: Repository) -> Result<RepositoryInfo> {
        let info = self.watch(repository);
        let _one_at_a_time = self.list();
        self.host.remember_repository(&info.root, true).map(|()| info)
    }

    fn watch(&self, repository: Repository) -> RepositoryInfo {
        let (info, mut list) = (repository.info(), self.list());
        if list.iter().all(|open| open.info.root != info.root) {
            let (app, changed) = (self.app.clone(), Changed { root: info.root.clone() });
            let watch = repository.watch(move || drop(changed.emit(&app)));
            list.push(Open { info: info.clone(), repository, _watch: watch });
        }
        info
    }

    pub fn close(&self, root: &str) -> Result<()> {
        let mut list = self.list();
        list.retain(|open| open.info.root != root);
        self.host.remember_repository(root, false)
    }

    pub fn repository(&self, root: &str) -> Result<Repository> {
        let found =
            self.list().iter().find(|open| open.info.root == root).map(|open| open.repository.clone());
        found.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("{root} is not open.")).hint("Open the repository first.")
        })
    }
}
