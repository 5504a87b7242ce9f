//! The runner as a process: it takes the run's locks, says so to whoever started it, and stays until the cycle halts
//! with no request left.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;

use tripdeck_protocol::text::one_line;

use super::{Enter, Runner, RunnerHooks};
use crate::exec::{Cause, Executor, Flow};
use crate::plugins::PluginGate;
use crate::run::Run;
use crate::storage::Storage;
use crate::sys::{Code, Lock, Problem, Result, cancel, log, platform, threads};
use crate::worktree::Worktrees;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Cycle,
    /// Only saves the user's requests, and leaves the status as it is.
    Requests,
}

impl Mode {
    /// The first argument of a program that is started so. The repository's root and the run's name follow.
    fn argument(self) -> &'static str {
        match self {
            Self::Cycle => "--internal-runner",
            Self::Requests => "--internal-requests",
        }
    }

    pub fn of_argument(argument: &OsStr) -> Option<Self> {
        [Self::Cycle, Self::Requests].into_iter().find(|mode| argument == mode.argument())
    }
}

/// Starts a detached runner. Returns once that has the lock or, if it only takes requests, has taken them.
pub fn spawn(run: &Run, mode: Mode) -> Result<()> {
    let program = &run.host.program;
    let log_path = run.store.log();
    let log =
        File::options().create(true).append(true).open(&log_path).map_err(Problem::writing(&log_path))?;
    let mut command = Command::new(program);
    command.arg(mode.argument()).arg(&run.git.root).arg(&**run.name()).current_dir(&run.git.root);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(log)
        .spawn()
        .map_err(Problem::at(program))?;
    let line = child.stdout.take().and_then(|pipe| BufReader::new(pipe).lines().next()?.ok());
    // A window lives long enough for unreaped runners to pile up.
    std::thread::spawn(move || child.wait());

    line.and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_else(|| {
        let said = std::fs::read_to_string(&log_path).unwrap_or_default();
        Err(Problem::new(
            Code::System,
            format!("The runner did not start: {}", said.lines().last().unwrap_or("it said nothing")),
        ))
    })
}

/// The other end of [`spawn`].
pub fn serve(mode: Mode, find: impl FnOnce() -> Result<(Run, Enter)>) -> Result<()> {
    if mode == Mode::Cycle {
        platform::leave_terminal();
    }
    cancel::catch_signals();
    let mut starter = Some(std::io::stdout());
    let mut tell = |outcome: &Result<()>| {
        // The starter may be gone by now, which is no reason not to run.
        let _ = starter.take().map(|mut pipe| writeln!(pipe, "{}", serde_json::json!(outcome)));
    };
    let outcome = find().and_then(|(run, enter)| match mode {
        Mode::Cycle => cycle(&run, enter, || tell(&Ok(()))),
        Mode::Requests => take_requests(&run, enter),
    });
    tell(&outcome);
    match outcome {
        Err(problem) if problem.code == Code::Held => Ok(()),
        outcome => outcome,
    }
}

/// A run that this process has.
struct Held {
    hooks: Box<dyn RunnerHooks>,
    worktrees: Worktrees,
    executor: Arc<Executor>,
    lock: Lock,
}

impl Held {
    fn take(run: &Run, enter: Enter, executor_for: fn(&Run) -> Result<Executor>) -> Result<Self> {
        let lock = run.lock()?;
        // A resume may have changed the record just before it let go of the lock, and a start may have been undone.
        let record = run
            .store
            .record()?
            .ok_or_else(|| Problem::new(Code::NotFound, format!("`{}` is gone.", run.name())))?;
        let run = Run::new(&run.host, &run.git, run.kind, record).with_credentials()?;
        run.make_state_private()?;
        let hooks = enter(&run)?;
        let executor = Arc::new(executor_for(&run)?);
        log::write_to(run.store.log(), executor.masks.output.clone());
        Ok(Self { worktrees: Worktrees::open(&executor)?, hooks, executor, lock })
    }

    fn work(&self, work: impl FnOnce(&Runner) -> Flow, must_stop: impl Fn() -> bool + Send) -> Flow {
        let storage = Storage::new(&self.worktrees, &*self.hooks);
        let runner =
            Runner { storage: &storage, plugins: &PluginGate::new(storage.run), hooks: &*self.hooks };
        let Self { hooks, executor, .. } = self;
        let hooks = &**hooks;
        let watch = move || {
            hooks.beat();
            if must_stop() {
                executor.signals.stop();
            }
        };
        threads::watched(watch, || work(&runner))
    }
}

/// Runs the cycle in this process. `on_ready` is called each time that it has taken the lock.
pub fn cycle(run: &Run, enter: Enter, mut on_ready: impl FnMut()) -> Result<()> {
    let queue = run.store.queue();
    loop {
        let held = Held::take(run, enter, Executor::for_runner)?;
        run.preview().end()?;
        run.store.clear_signals()?;
        held.executor.ports.remember(run);
        held.executor.report_running()?;
        on_ready();

        tracing::info!("Runner {} of Tripdeck {} begins", std::process::id(), env!("CARGO_PKG_VERSION"));
        let known = queue.files();
        let outcome = held.work(|runner| runner.run(), || held.executor.signals.poll());
        match &outcome {
            Ok(()) => tracing::info!("Done"),
            Err(halt) => tracing::info!("{:?}: {}", halt.cause, halt.reason),
        }

        let Held { hooks, worktrees, executor, lock } = held;
        // Whoever sees the status may start another run in the checkout at once.
        drop(hooks);
        let first = worktrees.first();
        let head = Some(first.head()).filter(|head| !head.as_str().is_empty());
        executor.report_end(&outcome, head, first.survey().ok().map(|survey| survey.review_id))?;
        drop(lock);

        // Whoever stored a request while we had the lock started no runner for it.
        let has_new_request = queue.files().iter().any(|request| !known.contains(request));
        if !has_new_request || outcome.is_err_and(|halt| matches!(halt.cause, Cause::Paused | Cause::Stopped))
        {
            return Ok(());
        }
    }
}

fn take_requests(run: &Run, enter: Enter) -> Result<()> {
    let held = Held::take(run, enter, Executor::new)?;
    let preview = run.preview();
    preview.settle()?;
    // The product may still be running.
    if preview.store().is_locked() {
        run.lanes().iter().try_for_each(|lane| preview.begin(lane))?;
    }
    match held.work(|runner| runner.take_requests(), cancel::is_signalled) {
        Err(halt) if !halt.is_intended() => Err(Problem { message: one_line(&halt.reason), ..halt.into() }),
        _ => Ok(()),
    }
}
