//! Sets a run going, holds it back, and passes a person's requests to it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tripdeck_protocol::Request;
use tripdeck_protocol::text::listed;

use crate::run::{Depth, Run};
use crate::store::{Asked, Checked, Frozen, Lock, Queued, Setup, Signal, State};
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

    /// Stores a request, and wakes the run unless it is running and will come to it by itself.
    pub fn ask(&self, name: &str, request: &Request) -> Result<()> {
        let mut run = self.actionable(name)?;
        run.check_tenancy()?;
        if run.answer_policy(request)? || run.answer_about_base(request)? {
            return run.spawn_runner();
        }
        let request = &run.as_answers(request)?;
        run.check_request(request)?;
        if matches!(request, Request::Rollback { .. }) {
            run.pass_gate("rollback")?;
        }
        // A runner that is on its way out has already looked for requests.
        let lock = run.store.try_lock()?;
        if lock.is_some() && run.record.kind == Kind::Loop && !matches!(request, Request::Note { .. }) {
            run = run.on_current_branch()?.reconfigured(false)?;
        }
        run.check_ready(if matches!(request, Request::Followup { .. }) && run.record.kind == Kind::Trip {
            &["lead"]
        } else {
            &[]
        })?;
        run.store.enqueue(&Queued::Request(request.clone()))?;
        drop(lock);
        // A remark is committed, but sets nothing going that does not wait for it.
        let is_remark = matches!(request, Request::Note { .. } | Request::Comments { .. });
        run.wake(!is_remark || run.needs()? == Some(Needs::Plan))
    }
}

fn note_reload(run: &Run, old: &Frozen) -> Result<()> {
    let new = &run.record.frozen;
    let mut changed = new.config.changed_tables(&old.config);
    let others = [
        ("the language", new.language != old.language),
        ("system safety", new.system != old.system),
        ("the prompts", (&new.prompts, &new.roles, &new.profile) != (&old.prompts, &old.roles, &old.profile)),
        ("the plugins' versions", new.plugins != old.plugins),
    ];
    changed.extend(others.iter().filter(|(_, differs)| *differs).map(|(what, _)| (*what).to_owned()));
    let changed = if changed.is_empty() { "nothing".to_owned() } else { listed(&changed) };
    for lane in run.lanes() {
        let before =
            lane.lane.as_ref().map_or_else(|| old.config.clone(), |lane| old.config.in_repo(&lane.repo));
        let now =
            lane.lane.as_ref().map_or_else(|| new.config.clone(), |lane| new.config.in_repo(&lane.repo));
        if let Some(setup) = lane.local.get::<Setup>()?.filter(|_| now.worktree != before.worktree) {
            lane.local.put(&Setup { last: None, ..setup })?;
        }
    }
    let impact = format!("Changed: {changed}. Earlier check results are stale");
    run.store.note(
        "configuration-reloaded",
        crate::config::FILE_NAME,
        impact,
        "Reload the configuration at the person's request",
    )
}

impl Run {
    fn needs(&self) -> Result<Option<Needs>> {
        Ok(self.store.state()?.and_then(|state| state.needs))
    }

    /// Whether the protocol would take a request, once those before it are taken.
    pub(crate) fn check_request(&self, request: &Request) -> Result<()> {
        let (protocol, facts, mut documents) =
            (self.protocol(), self.present_facts()?, self.documents(Depth::Working)?);
        if matches!(request, Request::Changes { .. } | Request::Followup { .. } | Request::Revise { .. }) {
            self.check_not_squashed()?;
        }
        if let Request::Changes { comments, .. } = request {
            comments.iter().try_for_each(|comment| self.check_file(&comment.on))?;
        }
        for earlier in self.store.pending() {
            documents.extend(
                protocol.answer(&documents, &facts, &earlier).map(|step| step.writes).unwrap_or_default(),
            );
        }
        let name = &self.record.name;
        protocol.answer(&documents, &facts, request).map(drop).map_err(|cause| {
            Problem::new(Code::Refused, format!("`{name}` cannot take this: {cause}."))
                .hint(format!("`tripdeck show {name}` says where it stands."))
        })
    }

    /// While questions are open, a text answers them, and an approval leaves them to the agents.
    fn as_answers(&self, request: &Request) -> Result<Request> {
        let text = match request {
            Request::Revise { text } => text,
            Request::Approve => "Decide these yourselves, and write down what you assumed.",
            _ => return Ok(request.clone()),
        };
        Ok(match self.needs()? {
            Some(Needs::Answers) => Request::Answers {
                questions: self.store.get_or_default::<Asked>()?.questions(),
                text: text.to_owned(),
            },
            _ => request.clone(),
        })
    }

    /// Takes an approval as leave to mend the checks that fail on the base too. Says whether it was one.
    fn answer_about_base(&self, request: &Request) -> Result<bool> {
        if *request != Request::Approve || self.needs()? != Some(Needs::Base) {
            return Ok(false);
        }
        let _lock = self.hold()?;
        for lane in self.lanes() {
            lane.local.update(|known: &mut Checked| known.to_mend.append(&mut known.doubted))?;
        }
        let impact = "The person has the agents mend what fails on the base too".to_owned();
        self.store
            .note("base-failure-accepted", "checks", impact, "Leave the base's failing checks to the agents")
            .map(|()| true)
    }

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

    /// Reads `[agents]`, `[roles]` and `[limits]` again, or with `reload` everything. Needs the run's lock.
    pub(crate) fn reconfigured(&self, reload: bool) -> Result<Self> {
        let (old, mut record) = (&self.record.frozen, self.record.clone());
        // A loop's configuration is frozen when it is first run, which may be long after it was made.
        let is_first = record.kind == Kind::Loop && self.store.attempts().is_empty();
        let config = self.host.config(&self.home())?;
        // What the person wrote in the file since is their later word.
        if config.roles != old.config.roles {
            (record.choices.agent, record.choices.roles) = (None, Vec::new());
        }
        record.choices.budget_usd.take_if(|_| config.limits.budget_usd != old.config.limits.budget_usd);
        if reload || is_first {
            let (gates, before) = (&config.gates, &old.config.gates);
            record.choices.ask_plan.take_if(|_| gates.plan != before.plan);
            record.choices.ask_rollback.take_if(|_| gates.rollback != before.rollback);
            record.choices.ask_release.take_if(|_| gates.release != before.release);
            let profile = record.ticket.as_ref().map(|ticket| ticket.paths.profile()).transpose()?.flatten();
            record.frozen = Frozen { profile, ..Frozen::read(&self.host, &self.home(), old.revision + 1)? };
        } else {
            let frozen = &mut record.frozen.config;
            (frozen.agents, frozen.roles, frozen.limits) = (config.agents, config.roles, config.limits);
        }
        let next = Self::new(&self.host, &self.git, record);
        next.config.check()?;
        next.check_ready(&next.roles())?;
        if reload {
            note_reload(&next, old)?;
        }
        if reload || is_first { next.store_record() } else { next.store.put(&next.record) }?;
        Ok(next)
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
