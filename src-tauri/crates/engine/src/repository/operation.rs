//! An operation on a run, in the process that carries it out. Only one at a time has a run.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use super::Repository;
use crate::run::RunName;
use crate::run::operation::{Intent, OperationFiles, OperationKind, OperationLock, OperationRecord};
use crate::run::store::FORMAT_VERSION;
use crate::sys::files::{self, Durability};
use crate::sys::threads::{POLL, lock};
use crate::sys::{Code, Problem, Result, cancel, platform};
use crate::wire::EngineEvent;

pub struct Operation {
    pub repository: Repository,
    files: OperationFiles,
    record: Mutex<OperationRecord>,
    watcher: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    _lock: Arc<OperationLock>,
}

impl Operation {
    /// `held` is the lock that `files` names.
    pub fn begin(
        repository: &Repository,
        files: OperationFiles,
        held: OperationLock,
        kind: OperationKind,
    ) -> Result<Self> {
        // Should this process die, the next waits for its gits.
        tripdeck_git::keep_open(Some(held.lock.share().map_err(Problem::at(&files.lock_path()))?));
        let held = Arc::new(held);
        let operation = Self {
            repository: repository.clone(),
            record: Mutex::new(OperationRecord { version: FORMAT_VERSION, kind, step: None, intent: None }),
            watcher: Some(watch(files.clone(), held.clone())),
            files,
            _lock: held,
        };
        operation.change(|_| {})?;
        Ok(operation)
    }

    pub fn name(&self) -> &RunName {
        &self.files.name
    }

    /// Says what it is doing now, to its client and to whoever looks at the run.
    pub fn step(&self, text: &str) -> Result<()> {
        self.record_step(text)?;
        self.repository.engine.emit(EngineEvent::Step {
            root: self.root(),
            run: self.name().to_string(),
            text: text.to_owned(),
        });
        Ok(())
    }

    /// The same for what the user should be able to read afterwards.
    pub fn announce(&self, text: &str) -> Result<()> {
        self.record_step(text)?;
        self.repository.engine.emit(EngineEvent::Progress {
            root: self.root(),
            run: self.name().to_string(),
            text: text.to_owned(),
        });
        Ok(())
    }

    /// Tells its client which stored request is theirs.
    pub fn report_queued(&self, request: &str) {
        self.repository.engine.emit(EngineEvent::Queued {
            root: self.root(),
            run: self.name().to_string(),
            request: request.to_owned(),
        });
    }

    fn record_step(&self, text: &str) -> Result<()> {
        self.check_cancelled()?;
        tracing::info!("{text}");
        self.change(|record| record.step = Some(text.to_owned()))
    }

    fn root(&self) -> String {
        self.repository.git.root.display().to_string()
    }

    /// Stores what the next command must do, unless [`Self::settle`] is called before this ends.
    pub fn intend(&self, intent: Intent) -> Result<()> {
        self.check_cancelled()?;
        self.amend(intent)
    }

    /// The same once the work has begun, when it is too late to cancel.
    pub fn amend(&self, intent: Intent) -> Result<()> {
        self.change(|record| record.intent = Some(intent))
    }

    /// What was intended is done or undone.
    pub fn settle(&self) -> Result<()> {
        self.change(|record| record.intent = None)
    }

    /// For work that leaves things in order when it fails.
    pub fn with_intent<T>(&self, intent: Intent, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.intend(intent)?;
        let outcome = work();
        self.settle()?;
        outcome
    }

    fn change(&self, change: impl FnOnce(&mut OperationRecord)) -> Result<()> {
        let mut record = lock(&self.record);
        let had_intent = record.intent.is_some();
        change(&mut record);
        let durability =
            if had_intent || record.intent.is_some() { Durability::OnDisk } else { Durability::Cached };
        files::write_json(&self.files.record_path(), &*record, durability)
    }

    pub fn is_cancelled(&self) -> bool {
        cancel::is_signalled() || cancel::token().is_cancelled()
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(self.cancelled()) } else { Ok(()) }
    }

    pub fn cancelled(&self) -> Problem {
        Problem::new(
            Code::Cancelled,
            format!("The {} of `{}` was cancelled.", lock(&self.record).kind.noun(), self.name()),
        )
    }
}

/// Leaves signs of life, and passes a cancel on to the programs that the operation waits for.
fn watch(files: OperationFiles, held: Arc<OperationLock>) -> (mpsc::Sender<()>, JoinHandle<()>) {
    let (working, ended) = mpsc::channel();
    let thread = std::thread::spawn(move || {
        held.lock.beat();
        while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            held.lock.beat();
            // A terminal's signal has reached the gits by itself.
            if cancel::is_signalled() {
                cancel::token().cancel();
            } else if files.is_cancelled() && !cancel::token().is_cancelled() {
                // Listed first, so that none of those which clear up afterwards is among them.
                let running = platform::descendants();
                cancel::token().cancel();
                running.into_iter().for_each(platform::terminate);
            }
        }
    });
    (working, thread)
}

impl Drop for Operation {
    fn drop(&mut self) {
        if let Some((working, thread)) = self.watcher.take() {
            drop(working);
            let _ = thread.join();
        }
        // A record that stays is the next command's to deal with.
        if lock(&self.record).intent.is_none() {
            let _ = files::remove(&self.files.record_path());
        }
        let _ = self.files.clear_cancel();
        tripdeck_git::keep_open(None);
    }
}
