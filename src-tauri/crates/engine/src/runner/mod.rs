//! The runner: one detached process per run, which holds the run's lock and turns the cycle.
//!
//! ```text
//! ask the protocol → run turns → inspect → validate → record → plugins → publish → ask again
//!                        ↑ feedback                │              │
//!                        └─────────────────────────┴──────────────┘
//! ```
//!
//! It is the same for every protocol. They differ in how a step is made to last: see [`keep`].
//!
//! Between steps a run's own worktree is disposable: whatever is in it is saved as a patch and dropped
//! when the runner halts or, if it was killed, when the next one starts. The person's checkout never is.

mod aside;
mod attempt;
mod batch;
mod borrowed;
mod briefing;
mod checks;
mod ci;
mod claims;
mod commit;
mod confinement;
mod cycle;
mod desk;
mod errands;
mod findings;
mod halt;
mod inspection;
mod junk;
mod keep;
mod lane;
mod orders;
mod outbox;
mod persons_edits;
mod plugins;
mod policy;
mod ports;
mod prompt;
mod publish;
mod questions;
mod recovery;
mod release;
mod scratch;
mod serve;
mod setup;
mod shell;
mod shift;
mod snapshot;
mod spending;
mod submodules;
mod tryout;
mod unseen;
mod waiting;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tripdeck_protocol::{Documents, Facts, Next};

pub(crate) use aside::check_merged;
pub(crate) use halt::STOPPED;
pub(crate) use outbox::OUTBOX;
pub(crate) use ports::{PORTS, first_port};
pub(crate) use prompt::Prompts;
pub(crate) use serve::{ARGUMENT, HELD, READY, REQUESTS_ONLY, runtime, serve, serve_requests};
pub(crate) use tryout::{TRYOUT, try_out};

use crate::config::Agent;
use crate::loops::Tenancy;
use crate::plugins::Guard;
use crate::run::Run;
use crate::secrets::Secrets;
use crate::store::{AttemptLog, Signal, State};
use crate::{Kind, Result, Status, host};
use halt::{Flow, Halt};
use lane::Lane;
use ports::Ports;
use spending::Spent;

const STOP_POLL: Duration = Duration::from_millis(100);

/// One thread runs everything, so turns share this by reference and only awaits interleave them.
struct Runner {
    run: Run,
    /// Only a ticket has more than one.
    lanes: Vec<Lane>,
    /// The documents as the runner last wrote or read them. Agents cannot change these.
    documents: RefCell<Documents>,
    guard: OnceCell<Guard>,
    prompts: Prompts,
    ports: Ports,
    /// What its programs are told, apart from the runner's own environment.
    variables: Vec<(String, std::ffi::OsString)>,
    /// Whether it is the run's own process, and so has a status to store. A front end borrows one for checks.
    is_in_charge: bool,
    /// A loop's hold on its mailbox and its checkout.
    tenancy: Option<Tenancy>,
    /// Held to look at or commit in a worktree.
    worktree_access: tokio::sync::Mutex<()>,
    /// Held to add a scratch checkout, since the lock file for that would block this one thread for good.
    scratch_access: tokio::sync::Mutex<()>,
    /// Whether what runs now can write to a worktree.
    exposed: Cell<bool>,
    stop: CancellationToken,
    started_at: String,
    spent: Cell<Spent>,
    /// The attempts that `spent` does not count yet.
    open_logs: RefCell<Vec<Arc<AttemptLog>>>,
    /// What its processes wait for before they can start.
    waits: RefCell<Vec<String>>,
    waits_begun: Cell<u32>,
    /// What is masked in all that is printed, and in documents.
    secrets: Secrets,
    credentials: Secrets,
    /// Feedback for the first attempt of a turn that must be repeated.
    owed_feedback: RefCell<HashMap<String, Vec<String>>>,
    /// Commits of documents alone in a row during which a hook changed the code.
    restless_hooks: Cell<u32>,
    /// Whether it has looked for a merge of the run's earlier work.
    has_looked_for_merge: Cell<bool>,
}

impl Runner {
    fn new(run: Run, tenancy: Option<Tenancy>) -> Result<Self> {
        let ((secrets, credentials), ports) = (Secrets::of(&run), Ports::take(&run)?);
        Ok(Self {
            lanes: run.lanes().into_iter().map(Lane::new).collect::<Result<_>>()?,
            documents: RefCell::default(),
            guard: OnceCell::new(),
            prompts: Prompts::new(&run.record.frozen.prompts)?,
            variables: run.variables(ports.first),
            ports,
            is_in_charge: true,
            waits_begun: Cell::new(0),
            tenancy,
            worktree_access: tokio::sync::Mutex::default(),
            scratch_access: tokio::sync::Mutex::default(),
            exposed: Cell::new(false),
            stop: CancellationToken::new(),
            started_at: host::instant(),
            spent: Cell::new(run.store.attempts().iter().fold(Spent::default(), Spent::with)),
            open_logs: RefCell::default(),
            waits: RefCell::default(),
            secrets,
            credentials,
            owed_feedback: RefCell::default(),
            restless_hooks: Cell::new(0),
            has_looked_for_merge: Cell::new(false),
            run,
        })
    }

    async fn live(&self) -> Flow {
        let listen = async {
            self.stop_request().await;
            self.stop.cancel();
            std::future::pending().await
        };
        tokio::select! {
            outcome = self.cycle() => outcome,
            never = listen => never,
        }
    }

    /// Resolves when a person stops the run, or the system asks the process to end.
    async fn stop_request(&self) {
        let by_person = async {
            while !self.run.store.is_signalled(Signal::Stop) {
                self.tenancy.iter().for_each(Tenancy::beat);
                if self.run.host.has_paused_all_since(&self.started_at)
                    && !self.run.store.is_signalled(Signal::Pause)
                {
                    // Only so that onlookers see it coming. The pause itself does not depend on this.
                    let _ = self.run.store.signal(Signal::Pause);
                }
                tokio::time::sleep(STOP_POLL).await;
            }
        };
        tokio::select! { biased; () = crate::platform::termination() => {}, () = by_person => {} }
    }

    /// Stores the status: running, or how the cycle ended.
    fn report(&self, outcome: Option<&Flow>) -> Result<()> {
        if !self.is_in_charge {
            return Ok(());
        }
        let waits = self.waits.borrow();
        let (status, needs, reason) = match outcome {
            None => (Status::Running, None, waits.first().map_or("", String::as_str)),
            Some(Ok(())) => (Status::Done, None, ""),
            Some(Err(halt)) => halt.status(),
        };
        self.run.store.put(&State {
            status,
            reason: Some(self.secrets.mask(reason)).filter(|reason| !reason.is_empty()),
            needs,
            pid: outcome.is_none().then(std::process::id),
            // Sums of cents pick up binary noise that would show in the JSON.
            cost_usd: self.spent().usd.map(|usd| (usd * 1e6).round() / 1e6),
            cost_estimated: self.spent().is_estimate,
            updated_at: host::instant(),
            head: Some(self.first().head()).filter(|head| !head.is_empty()),
            review_id: self.first().survey().ok().map(|survey| survey.review_id),
        })
    }

    fn kind(&self) -> Kind {
        self.run.record.kind
    }

    fn first(&self) -> &Lane {
        &self.lanes[0]
    }

    /// The lane of a repository or, for `None`, all of them.
    fn lanes_of(&self, repo: Option<&str>) -> Vec<&Lane> {
        self.lanes.iter().filter(|lane| repo.is_none_or(|repo| repo == lane.run.repo())).collect()
    }

    fn facts(&self) -> Result<Facts> {
        let code =
            self.lanes.iter().map(|lane| Ok((&lane.run, lane.survey()?))).collect::<Result<Vec<_>>>()?;
        let mut facts = self.run.facts(&code)?;
        if self.kind() == Kind::Loop {
            self.first().tell_history(&mut facts.mailbox)?;
            facts.mailbox.uncommitted = self.uncommitted()?;
        }
        Ok(facts)
    }

    fn next(&self) -> Result<Next> {
        Ok(self.run.protocol().next(&self.documents.borrow(), &self.facts()?))
    }

    /// Begins the record of an agent's attempt at a turn, or with no agent of the runner's own work.
    fn begin(
        &self,
        id: &str,
        (role, task): (&str, &str),
        title: &str,
        agent: Option<&Agent>,
    ) -> Result<Arc<AttemptLog>> {
        let log = Arc::new(self.run.store.begin_attempt(id, role, task, title, agent, &self.secrets)?);
        self.open_logs.borrow_mut().push(log.clone());
        Ok(log)
    }

    /// Whether new work may start.
    fn may_start(&self) -> Flow {
        if self.stop.is_cancelled() {
            return Err(Halt::Stopped);
        }
        let is_paused = self.run.store.is_signalled(Signal::Pause)
            || self.run.is_taken_over()
            || self.run.host.has_paused_all_since(&self.started_at);
        if is_paused { Err(Halt::Paused) } else { Ok(()) }
    }

    /// A path in the run's store, as the event log names it on any machine.
    fn stored_name(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.run.git.common_dir).unwrap_or(path).to_owned()
    }
}
