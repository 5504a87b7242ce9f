//! The person steps in: they take the worktree over, cancel a turn, or rewind the code.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tripdeck_protocol::Request;
use tripdeck_protocol::text::listed;

use crate::files::{self, Durability};
use crate::run::{Lineage, Run};
use crate::store::{Busy, Order, Queued};
use crate::{Attempt, AttemptState, Code, Kind, Problem, Repository, Result, TurnCommit};

/// What the code before a run's first change is called among its steps.
const START: &str = "start";
const CANCEL_PATIENCE: Duration = Duration::from_secs(60);

impl Repository {
    /// The worktree is the person's once the turns in flight are over, and nothing starts until they hand it back.
    pub fn take_over(&self, name: &str) -> Result<()> {
        let run = self.own(name)?;
        run.check_own_worktree("Pause it, and edit as you would at any other time.")?;
        if !run.has_worktree() {
            return Err(run.worktree_is_gone());
        }
        run.recover()?;
        run.lanes().iter().try_for_each(Run::settle_tryout)?;
        files::write(&run.takeover_path(), b"", Durability::OnDisk)?;
        self.pause(name).map(drop)
    }

    /// The runner commits the person's edits as theirs, and repeats whatever those have made stale.
    pub fn hand_back(&self, name: &str) -> Result<()> {
        let run = self.own(name)?;
        if run.store.is_locked() && run.is_taken_over() {
            return Err(Problem::new(
                Code::Held,
                format!("`{name}` is still finishing its turns, so you do not have its worktree yet."),
            )
            .hint(format!("Wait for that, or end them with `tripdeck stop {name}`.")));
        }
        let lock = run.hold()?;
        let run = run.reconfigured(false)?;
        run.end_takeover()?;
        drop(lock);
        run.spawn_runner()
    }

    /// Cancels a turn in flight, which starts again with the note and has lost no attempt. Returns its title.
    pub fn repeat_turn(&self, name: &str, turn: Option<&str>, note: &str) -> Result<String> {
        if note.trim().is_empty() {
            return Err(
                Problem::new(Code::Refused, "The note is blank.").hint("Say what it should do differently.")
            );
        }
        let run = self.own(name)?;
        let attempt = run.attempt_in_flight(turn)?;
        let path = run.store.withdrawal(&attempt.turn, attempt.number);
        files::write(&path, note.trim().as_bytes(), Durability::OnDisk)?;
        let state = || {
            run.store
                .attempts()
                .into_iter()
                .find(|it| (&it.turn, it.number) == (&attempt.turn, attempt.number))
                .map(|it| it.state)
        };
        let deadline = Instant::now() + CANCEL_PATIENCE;
        while state() == Some(AttemptState::Running) && run.store.is_locked() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(50));
        }
        if state() != Some(AttemptState::Accepted) {
            return Ok(attempt.title);
        }
        files::remove(&path)?;
        Err(Problem::new(
            Code::Refused,
            format!("\"{}\" finished before it could be cancelled.", attempt.title),
        )
        .hint(format!(
            "`tripdeck note {name}` reaches the next turn, and `tripdeck rewind {name}` takes code back."
        )))
    }

    /// The steps that the code can be rewound to, oldest first within each lane.
    pub fn code_steps(&self, name: &str) -> Result<Vec<TurnCommit>> {
        let lanes = self.own(name)?.lanes();
        Ok(lanes.iter().map(Run::code_steps).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Sets the code back to what it was after a turn or a commit, and returns the ref that saves the later work.
    ///
    /// The documents stay, so nothing is planned again. With a note, or with no code left, the coding role goes next.
    pub fn rewind(&self, name: &str, step: &str, note: Option<&str>) -> Result<String> {
        let run = self.actionable(name)?;
        run.check_own_worktree("Nothing is ever undone there. Use `git revert`.")?;
        let lock = run.hold()?;
        let (lane, commit) = run.find_step(step)?;
        let objects = lane.git.objects()?;
        let (code, base) = (lane.code_at(&commit)?, lane.code_tree(&objects, &lane.diff_base(&objects)?)?);
        if code == lane.code_tree(&objects, &lane.tip(&objects)?)? && lane.unsaved()?.is_empty() {
            return Err(Problem::new(Code::Refused, format!("The code has not changed since {step}."))
                .hint(format!("`tripdeck rewind {name}` lists the steps that changed it.")));
        }
        let note =
            note.filter(|note| !note.trim().is_empty()).or((code == base).then_some("Build it again."));
        let text = note.map(|note| {
            format!("The code was set back to {step}, and all later changes are gone from it.\n\n{note}")
        });
        let request = text.map(|text| match run.record.kind {
            Kind::Ticket => Request::Revise { text: format!("Lanes: {}\n\n{text}", lane.repo()) },
            _ => Request::Changes { text, comments: Vec::new() },
        });
        request.iter().try_for_each(|request| run.check_request(request))?;
        let run = run.reconfigured(false)?;
        let mut refs = (1..).map(|number| format!("refs/tripdeck/rewound/{name}/{number}"));
        let saved = refs.find(|saved| objects.reference(saved).is_none()).unwrap_or_default();
        let order = Order {
            repo: lane.repo().to_owned(),
            commit,
            label: step.to_owned(),
            rewinds: Some(saved.clone()),
        };
        [Queued::Order(order)]
            .into_iter()
            .chain(request.map(Queued::Request))
            .try_for_each(|queued| run.store.enqueue(&queued))?;
        drop(lock);
        run.wake(true).map(|()| saved)
    }
}

impl Run {
    /// Clears away what a killed runner left, which could not be told from the person's edits later.
    pub(crate) fn recover(&self) -> Result<()> {
        if self.store.path_of::<Busy>().exists() { self.wake(false) } else { Ok(()) }
    }

    fn takeover_path(&self) -> PathBuf {
        self.store.dir.join("taken-over")
    }

    pub(crate) fn is_taken_over(&self) -> bool {
        self.takeover_path().exists()
    }

    pub(crate) fn end_takeover(&self) -> Result<()> {
        files::remove(&self.takeover_path())
    }

    pub(crate) fn check_not_taken_over(&self) -> Result<()> {
        if !self.is_taken_over() {
            return Ok(());
        }
        let name = &self.record.name;
        Err(Problem::new(Code::Refused, format!("You have the worktree of `{name}`."))
            .hint(format!("Hand it back first, with `tripdeck handback {name}`.")))
    }

    pub(crate) fn check_own_worktree(&self, hint: &str) -> Result<()> {
        match self.record.in_place {
            true => {
                Err(Problem::new(Code::Refused, format!("`{}` runs in your own checkout.", self.record.name))
                    .hint(hint))
            }
            false => Ok(()),
        }
    }

    pub(crate) fn worktree_is_gone(&self) -> Problem {
        let name = &self.record.name;
        Problem::new(Code::NotFound, format!("`{name}` has no worktree."))
            .hint(format!("`tripdeck restore {name}` brings it back."))
    }

    fn attempt_in_flight(&self, turn: Option<&str>) -> Result<Attempt> {
        let (name, mut running) = (&self.record.name, self.store.attempts());
        running.retain(|attempt| {
            attempt.state == AttemptState::Running && attempt.agent.is_some() && self.store.is_locked()
        });
        let ids = listed(&running.iter().map(|attempt| attempt.turn.clone()).collect::<Vec<_>>());
        running.retain(|attempt| {
            turn.is_none_or(|turn| {
                [&attempt.turn, &attempt.role].iter().any(|known| known.eq_ignore_ascii_case(turn))
            })
        });
        match (running.pop(), running.is_empty()) {
            (Some(attempt), true) => Ok(attempt),
            _ if ids.is_empty() => {
                Err(Problem::new(Code::Refused, format!("No agent of `{name}` is at work."))
                    .hint(format!("`tripdeck note {name}` reaches the next turn.")))
            }
            _ => Err(Problem::new(Code::Refused, format!("The turns in flight are {ids}."))
                .hint("Name one of them, or its role, with --turn.")),
        }
    }

    pub(crate) fn code_steps(&self) -> Result<Vec<TurnCommit>> {
        let objects = self.git.objects()?;
        let start = self.fork(&objects)?.start;
        let mut code = self.code_tree(&objects, &start)?;
        let mut steps = vec![TurnCommit {
            turn: START.to_owned(),
            commit: start.clone(),
            subject: format!("{}Before any change", self.prefix().replace('/', ": ")),
        }];
        for commit in objects.history(&self.tip(&objects)?, &start)?.into_iter().rev() {
            let before = std::mem::replace(&mut code, self.code_tree(&objects, &commit.id)?);
            steps.extend((before != code).then(|| TurnCommit::of(commit)));
        }
        Ok(steps)
    }

    /// The lane and the commit of a turn's id, of the start of a commit's id, or of [`START`].
    fn find_step(&self, step: &str) -> Result<(Self, String)> {
        let mut found = Vec::new();
        for lane in self.lanes() {
            let objects = lane.git.objects()?;
            let start = lane.fork(&objects)?.start;
            let history = objects.history(&lane.tip(&objects)?, &start)?.into_iter().map(TurnCommit::of);
            let mut steps = history.map(|step| (step.turn, step.commit)).chain([(START.to_owned(), start)]);
            let commit = steps.find(|(turn, commit)| {
                (!step.is_empty() && turn == step) || (step.len() >= 7 && commit.starts_with(step))
            });
            found.extend(commit.map(|(_, commit)| (lane, commit)));
        }
        let name = &self.record.name;
        let cause = match (found.pop(), found.is_empty()) {
            (Some(only), true) => return Ok(only),
            (Some(_), false) => {
                format!("`{step}` is a step in several lanes of `{name}`, so name its commit.")
            }
            (None, _) => format!("`{name}` has no step `{step}`."),
        };
        Err(Problem::new(Code::NotFound, cause).hint(format!("`tripdeck rewind {name}` lists them.")))
    }

    /// The code of an earlier commit, on the base that the run has now. Without that, its merge would undo the base's work.
    pub(crate) fn code_at(&self, commit: &str) -> Result<String> {
        let objects = self.git.objects()?;
        let lineage = Lineage::of(self, &objects)?;
        let fork = lineage.fork()?;
        let change = self.change(&objects, &lineage.base_at(commit, &fork.start)?, commit)?;
        let trial = change.apply_to(&self.git, &self.code_tree(&objects, &fork.base)?)?;
        if trial.conflicts.is_empty() {
            return Ok(trial.tree);
        }
        let cause = format!(
            "That step conflicts with what the run has since taken from its base, in {}.",
            listed(&trial.conflicts)
        );
        Err(Problem::new(Code::Refused, cause).hint(format!("Choose a step after the update, or `{START}`.")))
    }
}

impl TurnCommit {
    /// One that Tripdeck did not make has no turn.
    pub(crate) fn of(commit: tripdeck_git::Commit) -> Self {
        let turn = commit
            .message
            .lines()
            .find_map(|line| line.strip_prefix("Turn: "))
            .unwrap_or_default()
            .to_owned();
        Self {
            turn,
            subject: commit.message.lines().next().unwrap_or_default().to_owned(),
            commit: commit.id,
        }
    }
}
