//! Where a command was given, and its way to the engine.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tripdeck_engine::{
    Connection, Dispatch, Effect, EngineEvent, EnginePath, Host, HostStatus, Method, News, Patience,
    Progress, RepositoryInfo, Result, RunAddress, RunDetail, RunSummary, Session, calls, hand_over, hosts,
};

use crate::render::output::{error_line, line, quoted, safe};
use crate::render::program;
use crate::{Exit, interrupt};

pub struct Context {
    pub host: Host,
    /// On this machine, and absolute.
    pub folder: PathBuf,
    /// On the engine's machine.
    here: EnginePath,
    engine: Arc<dyn Dispatch>,
    connection: Option<Arc<Connection>>,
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

    pub fn address(&self) -> RunAddress {
        RunAddress { folder: self.folder(), run: self.name() }
    }
}

/// Its name, fit for a terminal and for a command that the user copies.
impl std::fmt::Display for Run {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&quoted(safe(&self.name)))
    }
}

impl Context {
    /// `folder` is what `-C` names, and `on` what `--host` does. Nothing connects before the first request.
    pub fn new(folder: Option<PathBuf>, on: Option<&str>) -> Result<Self> {
        let host = Host::detect()?;
        let (sender, changes) = mpsc::channel();
        let requests = Arc::new(Mutex::new(HashSet::new()));
        let queued = requests.clone();
        let on_event = move |event| match event {
            EngineEvent::Progress { text, .. } => line(safe(&text)),
            // These pass too quickly to read. `show` and `list` name one that lasts.
            EngineEvent::Step { .. }
            | EngineEvent::Listed { .. }
            | EngineEvent::Detailed { .. }
            | EngineEvent::Transcribed { .. } => {}
            EngineEvent::Queued { request, .. } => {
                queued.lock().unwrap_or_else(PoisonError::into_inner).insert(request);
            }
            change => drop(sender.send(change)),
        };

        let typed = folder.unwrap_or_default();
        let (engine, connection, folder, here): (Arc<dyn Dispatch>, _, _, _) = match on {
            None => {
                let folder: PathBuf = current_folder().join(host.expand(&typed)).components().collect();
                let here = EnginePath::of(&folder);
                (Arc::new(Session::new(host.clone(), on_event)), None, folder, here)
            }
            Some(name) => {
                let connection = Arc::new(connect(&host, name, on_event)?);
                let typed = typed.to_string_lossy();
                program::point_at(name, &typed);
                (connection.clone(), Some(connection), current_folder(), EnginePath::in_home().join(&typed))
            }
        };
        Ok(Self {
            host,
            folder,
            here,
            engine,
            connection,
            changes,
            requests,
            was_interrupted: Cell::new(false),
        })
    }

    pub fn engine(&self) -> Arc<dyn Dispatch> {
        self.engine.clone()
    }

    /// Set if the command acts on a host.
    pub fn connection(&self) -> Option<&Arc<Connection>> {
        self.connection.as_ref()
    }

    pub fn call<M: Method>(&self, params: M) -> Result<M::Answer> {
        if M::EFFECT != Effect::Operation {
            return self.engine.call(params);
        }
        // The terminal's Ctrl-C does not reach an operation on a host.
        let connection = self.connection.as_deref();
        let pass_on = || {
            let Some(connection) = connection else { return };
            let name = &connection.command().name;
            error_line(format!(
                "Cancelling this on {name}, which may take a new login. If you leave now, it goes on there."
            ));
            connection.cancel_requests();
        };
        let (answer, was_interrupted) = interrupt::survive_once(|| self.engine.call(params), pass_on);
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
        self.here.clone()
    }

    /// A file that this process reads or writes, as the user typed it. It may be relative or begin with `~`.
    pub fn own_file(&self, typed: &Path) -> PathBuf {
        self.folder.join(self.host.expand(typed))
    }

    /// The same for a path on the engine's machine.
    pub fn engine_path(&self, typed: &Path) -> EnginePath {
        match self.connection {
            Some(_) => self.here.join(&typed.to_string_lossy()),
            None => EnginePath::of(self.own_file(typed)),
        }
    }

    /// Has a host's own CLI carry out a command in this folder, and exits with its code.
    pub fn hand_over(&self, connection: &Connection, words: &[&str]) -> Result<Exit> {
        let words: Vec<String> =
            ["-C", &self.here.0].iter().chain(words).map(|word| (*word).to_owned()).collect();
        std::process::exit(hand_over::run(&self.host, connection.command(), &words)?)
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

    /// From now on [`Self::wait_for_change`] hears of this repository.
    pub fn watch(&self, folder: EnginePath) -> Result<()> {
        self.call(calls::Watch { folder, rows: Some(self.connection.is_some()) }).map(drop)
    }

    /// Returns when this run or, without one, anything may have changed, or after `longest`. Says whether to read again.
    ///
    /// A host looks for missed changes itself, so that an idle connection stays idle.
    pub fn wait_for_change(&self, run: Option<&Run>, longest: Duration) -> bool {
        let deadline = Instant::now() + longest;
        let mut has_changed = false;
        while let Some(left) = deadline.checked_duration_since(Instant::now()).filter(|_| !has_changed) {
            has_changed = match self.changes.recv_timeout(left) {
                Ok(EngineEvent::RunsChanged { runs, .. }) => run.is_none_or(|run| runs.contains(&run.name)),
                other => other.is_ok(),
            };
        }
        // The next reading covers these too.
        let has_more = self.changes.try_iter().count() > 0;
        has_changed
            || has_more
            || self.connection().is_none_or(|host| host.state().status != HostStatus::Connected)
    }
}

/// It tells of a connection that is lost and comes back.
fn connect(
    host: &Host,
    name: &str,
    on_event: impl Fn(EngineEvent) + Send + Sync + 'static,
) -> Result<Connection> {
    let is_lost = AtomicBool::new(false);
    let on_news = move |news| match news {
        News::Event(event) => on_event(event),
        // Ctrl-C ends `ssh` too, which is no news.
        News::State(state) if state.last_heard.is_some() && !interrupt::was_pressed() => {
            let is_now = state.status == HostStatus::Unreachable;
            match (is_lost.swap(is_now, Ordering::SeqCst), is_now) {
                (false, true) => {
                    error_line(format!("The connection to {} was lost. Reconnecting.", state.name))
                }
                (true, false) => error_line(format!("{} is back.", state.name)),
                _ => {}
            }
        }
        _ => {}
    };
    Ok(Connection::new(host, hosts::named(host, name)?, Patience::Waits, on_news))
}

/// The system forgets a folder that was deleted, as a removed worktree is. The shell still has its path.
fn current_folder() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| {
        let remembered = std::env::var_os("PWD").unwrap_or_default();
        Path::new(std::path::MAIN_SEPARATOR_STR).join(remembered)
    })
}
