//! Sets a run going, and holds it back.

use std::time::{Duration, Instant};

use super::{check_not_taken_over, perform, reload};
use crate::exec::STOPPED;
use crate::repository::{Operation, OwnRun, Repository};
use crate::run::operation::{OperationFiles, OperationKind};
use crate::run::records::CrashMarker;
use crate::run::store::Signal;
use crate::run::{Needs, Run, RunName, Status};
use crate::runner::process::{self, Mode};
use crate::sys::{Code, Problem, Result, threads};

/// How long `stop` waits for the runner to save its turns' work and leave.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

pub fn resume(repository: &Repository, name: &str, reload: bool) -> Result<()> {
    perform(repository, name, OperationKind::Resume, |operation| {
        let Some(run) = repository.find_own(name)? else {
            let (kind, folder) = repository.folder(name)?;
            return kind.control.resume_folder(operation, &folder);
        };
        check_not_taken_over(&run)?;
        if !reload && reload::has_old_commands(&run) {
            operation.announce("The checks or the set-up have changed, but this run keeps its old ones. To use the new ones, reload the settings and resume.")?;
        }
        go_on(&run, reload)
    })
}

pub(super) fn go_on(run: &OwnRun, reload: bool) -> Result<()> {
    if run.control().resume(run, reload)? {
        return Ok(());
    }
    let lock = run.lock()?;
    let run = reload::apply(run, reload)?;
    drop(lock);
    launch(&run)
}

/// The run that an operation is to set going. Some kinds' folders become runs when the user acts on them.
pub fn steerable(operation: &Operation) -> Result<OwnRun> {
    let repository = &operation.repository;
    let name = operation.name();
    if !repository.is_stored(name) {
        let (kind, folder) = repository.folder(name)?;
        if let Some(run) = kind.control.adopt(operation, &folder)? {
            return Ok(run);
        }
    }
    let run = repository.own(name)?;
    check_not_taken_over(&run)?;
    Ok(run)
}

/// Starts the detached runner, and returns when that has the lock.
pub fn launch(run: &Run) -> Result<()> {
    process::spawn(run, Mode::Cycle)
}

/// Has the stored requests taken, unless a runner will come to them by itself. Only with `goes_on` does more follow.
pub fn wake(run: &Run, goes_on: bool) -> Result<()> {
    if run.store.is_locked() && run.store.state()?.is_some_and(|state| state.status == Status::Running) {
        return Ok(());
    }
    match process::spawn(run, if goes_on { Mode::Cycle } else { Mode::Requests }) {
        Err(problem) if problem.code == Code::Held => Ok(()),
        other => other,
    }
}

/// Clears away what a killed runner left, which could not be told from the user's edits later.
pub(super) fn clear_after_crash(run: &Run) -> Result<()> {
    if run.store.has::<CrashMarker>() { wake(run, false) } else { Ok(()) }
}

pub fn pause(run: &Run) -> Result<bool> {
    let is_running = run.store.is_locked();
    if is_running {
        run.store.signal(Signal::Pause)?;
    }
    Ok(is_running)
}

pub fn cancel(repository: &Repository, name: &str) -> Result<()> {
    cancel_operation(repository, name, Instant::now() + STOP_PATIENCE).map(drop)
}

pub fn stop(repository: &Repository, name: &str) -> Result<()> {
    let deadline = Instant::now() + STOP_PATIENCE;
    // A start that is cancelled leaves no run.
    if cancel_operation(repository, name, deadline)? && !repository.is_stored(name) {
        return Ok(());
    }
    let run = repository.own(name)?;
    let _lock = loop {
        run.store.signal(Signal::Stop)?;
        match run.store.try_lock()? {
            Some(lock) => break lock,
            None if Instant::now() > deadline => {
                return Err(run.already_running().hint("The run was told to stop, but has not stopped yet."));
            }
            None => {}
        }
    };
    run.store.clear_signals()?;

    let Some(state) = run.store.state()? else { return Ok(()) };
    // A question stays in view, and nothing of such a run is left to stop.
    let is_question = state.needs.is_some_and(|needs| needs != Needs::Resume);
    if is_question || [Status::Done, Status::Stopped, Status::Idle].contains(&state.status) {
        return Ok(());
    }
    run.store.put(&state.changed_to(Status::Stopped, None, Some(STOPPED.to_owned())))
}

/// Returns when it has ended, and says whether there was one.
fn cancel_operation(repository: &Repository, name: &str, deadline: Instant) -> Result<bool> {
    let Ok(name) = RunName::parse(name) else { return Ok(false) };
    let operation = OperationFiles::of(&repository.git.common_dir, &name);
    if !operation.is_locked() {
        return Ok(false);
    }
    while operation.is_locked() {
        if Instant::now() > deadline {
            return Err(Problem::new(
                Code::Held,
                format!("An operation on `{name}` was told to stop, but has not stopped yet."),
            )
            .hint("Try again in a while."));
        }
        operation.cancel()?;
        std::thread::sleep(threads::POLL / 2);
    }
    operation.clear_cancel()?;
    Ok(true)
}
