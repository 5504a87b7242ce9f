//! Starts a run's programs: in its sandbox, within its budget, and when the machine has room for them.

mod attempt_log;
mod awake;
mod budget;
mod failures;
mod guessed_secrets;
mod halt;
mod launch;
pub mod notice;
mod ports;
mod refusals;
pub mod sandbox;
mod secrets;
mod signals;
mod status;
mod throttle;

use std::sync::Arc;
use std::time::Duration;

pub use attempt_log::{AttemptLog, NewAttempt};
pub use awake::Awake;
pub use budget::{Budget, Spent};
pub use failures::{cause_and_end, missing_tool};
pub use guessed_secrets::mask_guesses;
pub use halt::{Cause, Flow, Halt, STOPPED};
pub use launch::{LAST_LINES, Launcher, Ran, WATCHES, never_ends};
pub use ports::Ports;
pub use secrets::Masks;
pub use signals::{Signals, pause_all, were_all_paused_since};
pub use status::StatusFile;
pub use throttle::Throttle;

use crate::config::UserConfig;
use crate::run::backlog::BacklogFiles;
use crate::run::{Run, State};
use crate::sys::{Lock, Result};

const WAIT_POLL: Duration = Duration::from_millis(200);

/// The parts of this layer, for one run in one process.
pub struct Executor {
    pub run: Run,
    pub signals: Signals,
    pub launcher: Launcher,
    pub budget: Budget,
    pub throttle: Throttle,
    pub masks: Masks,
    pub ports: Ports,
    /// Only the run's own process has a status to store. A merge's checks and Try it have none.
    status: Option<StatusFile>,
}

impl Executor {
    pub fn for_runner(run: &Run) -> Result<Self> {
        let mut executor = Self::new(run)?;
        executor.launcher.refusals.waits = true;
        Ok(Self { status: Some(StatusFile::new(&run.store, &executor.masks.output)), ..executor })
    }

    pub fn new(run: &Run) -> Result<Self> {
        let masks = Masks::of(run);
        let ports = Ports::take(run)?;
        let signals = Signals::new(run);
        Ok(Self {
            run: run.clone(),
            launcher: Launcher::new(run, ports.first, signals.token()),
            budget: Budget::new(run.name(), &run.config.limits, &run.store.attempts().all()),
            throttle: Throttle::new(&run.host, &run.config.limits),
            status: None,
            signals,
            masks,
            ports,
        })
    }

    /// Begins the record of an agent's attempt at a turn, or of the runner's own work.
    pub fn begin(&self, attempt: NewAttempt) -> Result<Arc<AttemptLog>> {
        let log = Arc::new(AttemptLog::begin(&self.run.store, attempt, &self.masks.output)?);
        self.budget.count(log.clone());
        Ok(log)
    }

    /// Whether a new turn may start.
    pub fn may_spend(&self) -> Flow {
        self.signals.may_start()?;
        self.budget.check()?;
        self.check_night()
    }

    /// The backlog's limits are kept here, so that they apply to each turn, and also while no dispatcher is alive.
    fn check_night(&self) -> Flow {
        // A backlog that cannot be read starts nothing, and is no reason to stop a run of the user's.
        let backlog = BacklogFiles::of(&self.run.git).read().unwrap_or_default();
        let night = backlog.open_night().filter(|night| night.spending.contains_key(&**self.run.name()));
        match night.and_then(|night| night.limit_reached(&self.run.git.common_dir)) {
            Some(limit) => {
                Err(Halt::new(Cause::Paused, format!("{limit} Run the backlog again to continue.")))
            }
            None => Ok(()),
        }
    }

    pub fn report_running(&self) -> Result<()> {
        self.status.as_ref().map_or(Ok(()), |status| status.running(self.budget.spent()))
    }

    /// `head` and `review_id` say which code that outcome is about.
    pub fn report_end(&self, outcome: &Flow, left: State) -> Result<()> {
        self.status.as_ref().map_or(Ok(()), |status| status.ended(outcome, self.budget.spent(), left))
    }

    /// Waits for an agent's provider, and then for one of the machine's places, which is held until it is dropped.
    ///
    /// `before_waiting` is called if it has to wait, which can take hours.
    pub fn wait_to_start(
        &self,
        agent: Option<&str>,
        mut before_waiting: impl FnMut() -> Result<()>,
    ) -> Flow<Lock> {
        if let Some(agent) = agent
            && let Some(reason) = self.throttle.provider_limit(agent)
        {
            before_waiting()?;
            self.wait_until(&reason, || {
                self.check_night()?;
                Ok(self.throttle.provider_limit(agent).is_none().then_some(()))
            })?;
        }
        let places = UserConfig::load(&self.run.host)?.limits.processes.get();
        if let Some(place) = self.throttle.take_place(places)? {
            return Ok(place);
        }
        before_waiting()?;
        let reason = format!("Waiting for one of this machine's {places} slots for agents and checks.");
        self.wait_until(&reason, || Ok(self.throttle.take_place(places)?))
    }

    /// Says why in the run's status for as long as it waits.
    fn wait_until<T>(&self, reason: &str, ready: impl Fn() -> Flow<Option<T>>) -> Flow<T> {
        tracing::info!("{reason}");
        self.status.iter().for_each(|status| status.begin_wait(reason));
        self.report_running()?;
        let wait = || loop {
            self.signals.sleep(WAIT_POLL);
            self.signals.may_start()?;
            if let Some(value) = ready()? {
                return Ok(value);
            }
        };
        let outcome = wait();
        self.status.iter().for_each(|status| status.end_wait(reason));
        self.report_running()?;
        outcome
    }
}
