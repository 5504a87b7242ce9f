//! Sets a run going, and holds it back.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::run::Run;
use crate::store::{Lock, Signal, State};
use crate::{Code, Kind, Needs, Pace, Problem, Repository, Result, Status, host, runner};

/// How long `stop` waits for the runner to save its turns' work and leave.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

impl Repository {
    /// Reads `[agents]`, `[roles]` and `[limits]` again, or with `reload` everything, and goes on.
    pub fn resume(&self, name: &str, reload: bool) -> Result<()> {
        let subject = self.subject(name)?;
        if let Some((folder, worktree)) = subject.foreign_trip() {
            let is_done = subject.summary()?.status == Status::Done;
            return if is_done { Ok(()) } else { self.adopt_trip(name, folder, worktree)?.spawn_runner() };
        }
        let run = self.actionable(name)?;
        if run.record.kind == Kind::Loop {
            return run.run_loop(Pace::Resume, reload).map(drop);
        }
        let lock = run.hold()?;
        let run = run.reconfigured(reload)?;
        drop(lock);
        run.spawn_runner()
    }

    /// A run of Tripdeck's own, which another tool's mailbox becomes when the person acts on it.
    pub(crate) fn actionable(&self, name: &str) -> Result<Run> {
        let subject = self.subject(name)?;
        let run = subject
            .foreign_mailbox()
            .map_or_else(|| self.own(name), |folder| Self::open(&self.host, folder)?.adopt(folder))?;
        run.check_not_taken_over().map(|()| run)
    }

    /// Lets the turns in flight finish, and starts no more. Returns whether the run was running.
    pub fn pause(&self, name: &str) -> Result<bool> {
        let run = self.own(name)?;
        let running = run.store.is_locked();
        if running {
            run.store.signal(Signal::Pause)?;
        }
        Ok(running)
    }

    /// Ends the turns in flight, saves their work, and returns when nothing of the run is left running.
    pub fn stop(&self, name: &str) -> Result<()> {
        let run = self.own(name)?;
        let deadline = Instant::now() + STOP_PATIENCE;
        let _lock = loop {
            run.store.signal(Signal::Stop)?;
            match run.store.try_lock()? {
                Some(lock) => break lock,
                None if Instant::now() > deadline => {
                    return Err(run.held().hint("It was told to stop, and has not yet."));
                }
                None => {}
            }
        };
        run.store.clear_signals()?;
        match run.store.state()? {
            // A question stays in view, and nothing of such a run is left to stop.
            Some(state)
                if ![Status::Done, Status::Stopped, Status::Idle].contains(&state.status)
                    && state.needs.is_none_or(|needs| needs == Needs::Resume) =>
            {
                let reason = Some(runner::STOPPED.to_owned());
                run.store.put(&State {
                    status: Status::Stopped,
                    reason,
                    needs: None,
                    pid: None,
                    updated_at: host::instant(),
                    ..state
                })
            }
            _ => Ok(()),
        }
    }
}

impl Run {
    /// Has the stored requests taken, unless a runner will come to them by itself. Only with `goes_on` does more follow.
    pub(crate) fn wake(&self, goes_on: bool) -> Result<()> {
        if self.store.is_locked() {
            return Ok(());
        }
        match self.spawn(if goes_on { runner::ARGUMENT } else { runner::REQUESTS_ONLY }) {
            Err(problem) if problem.code == Code::Held => Ok(()),
            other => other,
        }
    }

    /// Keeps runners away for as long as the lock lives.
    pub(crate) fn hold(&self) -> Result<Lock> {
        self.store.try_lock()?.ok_or_else(|| self.held())
    }

    pub(crate) fn held(&self) -> Problem {
        let name = &self.record.name;
        let pid = self.store.state().ok().flatten().and_then(|state| state.pid);
        let process = pid.map(|pid| format!(" as process {pid}")).unwrap_or_default();
        let beside = match self.record.kind {
            Kind::Loop => {
                " Another goal needs a mailbox and a checkout of its own: `tripdeck loop init GOAL --dir loop-NAME --worktree`."
            }
            _ => "",
        };
        Problem::new(Code::Held, format!("`{name}` is already running{process}.")).hint(format!(
            "Watch it with `tripdeck follow {name}`, or end it with `tripdeck stop {name}`.{beside}"
        ))
    }

    /// Starts the detached runner, and waits for its word that it holds the lock.
    pub(crate) fn spawn_runner(&self) -> Result<()> {
        self.spawn(runner::ARGUMENT)
    }

    fn spawn(&self, mode: &str) -> Result<()> {
        let (program, log_path) = (&self.host.program, self.store.dir.join("runner.log"));
        let log =
            File::options().create(true).append(true).open(&log_path).map_err(Problem::at(&log_path))?;
        let mut command = Command::new(program);
        command.arg(mode).arg(&self.git.root).arg(&self.record.name).current_dir(&self.git.root);
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .map_err(Problem::at(program))?;
        let word = child.stdout.take().and_then(|pipe| BufReader::new(pipe).lines().next()?.ok());
        // A window lives long enough for unreaped runners to pile up.
        std::thread::spawn(move || child.wait());
        match word.as_deref() {
            Some(runner::READY) => Ok(()),
            Some(runner::HELD) => self.check_tenancy().and(Err(self.held())),
            _ => {
                let said = std::fs::read_to_string(&log_path).unwrap_or_default();
                Err(Problem::new(
                    Code::System,
                    format!("The runner did not start: {}", said.lines().last().unwrap_or("it said nothing")),
                ))
            }
        }
    }
}
