//! Where a command was given, and its way to the engine.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tripdeck_engine::{
    EngineEvent, EnginePath, Host, Method, Progress, RepositoryInfo, Result, RunDetail, RunSummary, Session,
    calls,
};

use crate::interrupt;
use crate::render::output::{error_line, line, safe};

pub struct Context {
    pub host: Host,
    /// Absolute.
    pub folder: PathBuf,
    session: Session,
    /// The events about watched repositories.
    changes: Receiver<EngineEvent>,
    /// The ids of the requests that this command has stored.
    requests: Arc<Mutex<HashSet<String>>>,
    was_interrupted: Cell<bool>,
}

/// A run, as the engine has found it.
pub struct Run {
    folder: EnginePath,
    name: String,
}

impl Run {
    pub fn new(folder: EnginePath, name: &str) -> Self {
        Self { folder, name: name.to_owned() }
    }

    pub fn folder(&self) -> EnginePath {
        self.folder.clone()
    }

    /// Its whole name or, for documents that are no repository's run, the path of their folder.
    pub fn name(&self) -> String {
        self.name.clone()
    }
}

/// Its name, fit for a terminal.
impl std::fmt::Display for Run {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&safe(&self.name))
    }
}

impl Context {
    /// `folder` is what `-C` names.
    pub fn new(folder: Option<PathBuf>) -> Result<Self> {
        let host = Host::detect()?;
        let (sender, changes) = mpsc::channel();
        let requests = Arc::new(Mutex::new(HashSet::new()));
        let queued = requests.clone();
        let session = Session::new(host.clone(), move |event| match event {
            EngineEvent::Progress { text, .. } => line(safe(&text)),
            // These pass too quickly to read. `show` and `list` name one that lasts.
            EngineEvent::Step { .. } => {}
            EngineEvent::Queued { request, .. } => {
                queued.lock().unwrap_or_else(PoisonError::into_inner).insert(request);
            }
            change => drop(sender.send(change)),
        });
        let folder = match folder {
            Some(folder) => current_folder().join(folder).components().collect(),
            None => current_folder(),
        };
        Ok(Self { host, folder, session, changes, requests, was_interrupted: Cell::new(false) })
    }

    pub fn call<M: Method>(&self, params: M) -> Result<M::Answer> {
        if !M::IS_OPERATION {
            return self.session.call(params);
        }
        let (answer, was_interrupted) = interrupt::survive_once(|| self.session.call(params));
        if was_interrupted {
            self.was_interrupted.set(true);
            if answer.is_ok() {
                error_line("Ctrl-C came too late to cancel this, so it was carried out.");
            }
        }
        answer
    }

    /// Whether the user pressed Ctrl-C during an operation, and so wants to wait for nothing more.
    pub fn was_interrupted(&self) -> bool {
        self.was_interrupted.get()
    }

    /// Whether this command stored the request with this id.
    pub fn has_made(&self, request: &str) -> bool {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).contains(request)
    }

    pub fn here(&self) -> EnginePath {
        EnginePath::of(&self.folder)
    }

    /// A path as the user typed it, which may be relative or begin with `~`.
    pub fn resolve(&self, typed: &Path) -> PathBuf {
        self.folder.join(self.host.expand(typed))
    }

    pub fn repository(&self) -> Result<RepositoryInfo> {
        self.call(calls::GetRepository { folder: self.here() })
    }

    /// This repository's runs and the workspace's tickets or, in a workspace's own folder, all its runs.
    pub fn runs(&self) -> Result<Vec<RunSummary>> {
        self.call(calls::ListRuns { folder: self.here(), workspace: true })
    }

    /// The run with this name, or the only one whose name begins so.
    pub fn find(&self, name: &str) -> Result<Run> {
        self.look_up(self.search_for(name))
    }

    pub fn find_exactly(&self, name: &str) -> Result<Run> {
        self.look_up(calls::FindRun { exact: true, ..self.search_for(name) })
    }

    pub fn find_run_or_folder(&self, name: &str) -> Result<Run> {
        self.look_up(calls::FindRun { or_folder: true, ..self.search_for(name) })
    }

    fn search_for(&self, name: &str) -> calls::FindRun {
        calls::FindRun { folder: self.here(), name: name.to_owned(), exact: false, or_folder: false }
    }

    fn look_up(&self, search: calls::FindRun) -> Result<Run> {
        let address = self.call(search)?;
        Ok(Run { folder: address.folder, name: address.run })
    }

    pub fn summary(&self, run: &Run) -> Result<RunSummary> {
        self.call(calls::GetSummary { folder: run.folder(), run: run.name() })
    }

    pub fn detail(&self, run: &Run) -> Result<RunDetail> {
        self.call(calls::GetDetail { folder: run.folder(), run: run.name() })
    }

    pub fn progress(&self, run: &Run) -> Result<Progress> {
        self.call(calls::GetProgress { folder: run.folder(), run: run.name() })
    }

    /// Returns when a run of a watched repository may have changed, or after `longest`.
    pub fn wait_for_change(&self, run: &Run, longest: Duration) {
        let deadline = Instant::now() + longest;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.changes.recv_timeout(left) {
                Ok(EngineEvent::RunsChanged { runs, .. }) if !runs.contains(&run.name) => {}
                _ => break,
            }
        }
        // The next reading covers these too.
        self.changes.try_iter().for_each(drop);
    }
}

/// The system forgets a folder that was deleted, as a removed worktree is. The shell still has its path.
fn current_folder() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| {
        let remembered = std::env::var_os("PWD").unwrap_or_default();
        Path::new(std::path::MAIN_SEPARATOR_STR).join(remembered)
    })
}
