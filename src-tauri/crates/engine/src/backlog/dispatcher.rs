//! The process that works the backlog and the merge queue. It holds a lock, and lives while there is work.
//!
//! It keeps nothing that matters in memory, so another can take its place at any time.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{self, Sender};
use std::thread::Scope;
use std::time::{Duration, Instant};

use super::schedule::{self, Move, Phase, Schedule};
use super::standing::{self, Standings};
use super::{failures, night, queue};
use crate::exec::Awake;
use crate::exec::notice::Notice;
use crate::repository::Repository;
use crate::run::backlog::{Backlog, BacklogFiles, Trouble};
use crate::run::{Needs, Status};
use crate::sys::files::{self, Durability};
use crate::sys::{Code, Lock, Problem, Result, Secrets, clock, log};
use crate::wire::MoveKind;

const TICK: Duration = Duration::from_millis(50);
/// While nothing works, and it only waits for the user or the forge.
const SLOW_TICK: Duration = Duration::from_millis(500);
/// How many times as long as a look took it rests before the next.
const REST: u32 = 20;
/// How often a move is made that fails, or that leaves the same move due.
const MOST_TRIES: u32 = 5;
/// How long it stays for a merge that waits for the user's checkout or for a broken base.
const LONGEST_STAY: Duration = Duration::from_secs(24 * 3600);
/// How long it bears with a backlog that cannot be read or written.
const PATIENCE: Duration = Duration::from_secs(30);

/// Has an operation's process make a move, and waits for that.
pub type Mover<'a> = &'a (dyn Fn(MoveKind, &str) -> Result<()> + Sync);

/// `on_ready` is called when it has the lock.
pub fn serve(repository: &Repository, mover: Mover, on_ready: impl FnOnce()) -> Result<()> {
    let files = BacklogFiles::of(&repository.git);
    let take = || Lock::try_take(&files.path("dispatcher.lock"));
    let Some(lock) = take()? else { return Ok(()) };
    files::write(
        &files.path("dispatcher.pid"),
        std::process::id().to_string().as_bytes(),
        Durability::Cached,
    )?;
    log::write_to(files.path("dispatcher.log"), Secrets::default());
    tracing::info!("Dispatcher {} begins", std::process::id());
    on_ready();

    let mut dispatcher = Dispatcher::new(repository, mover);
    let mut lock = Some(lock);
    while lock.is_some() {
        dispatcher.work().inspect_err(|problem| {
            let notice = Notice::of_backlog(
                &repository.git.root,
                Status::Blocked,
                "The backlog has stopped.",
                Some(&problem.message),
            );
            notice.send(repository.host());
        })?;
        drop(lock);
        // Whoever changed something while we had the lock has started no dispatcher for it.
        lock = if files.exist() && dispatcher.has_work()? { take()? } else { None };
    }
    Ok(())
}

struct Dispatcher<'a> {
    repository: &'a Repository,
    files: BacklogFiles,
    mover: Mover<'a>,
    /// By name.
    in_flight: HashMap<String, Flight>,
    /// By name and key.
    tries: HashMap<(String, String), Tries>,
    awake: Option<Awake>,
    last_work: Instant,
}

struct Flight {
    what: Move,
    /// Whether it is a poll that has been made before, which nothing waits for.
    is_repeat: bool,
}

struct Tries {
    count: u32,
    first: Instant,
    next: Instant,
}

#[derive(PartialEq)]
enum Activity {
    Working,
    Staying,
    Idle,
}

type Report = (Move, Result<()>);

impl<'a> Dispatcher<'a> {
    fn new(repository: &'a Repository, mover: Mover<'a>) -> Self {
        Self {
            files: BacklogFiles::of(&repository.git),
            in_flight: HashMap::new(),
            tries: HashMap::new(),
            awake: None,
            last_work: Instant::now(),
            repository,
            mover,
        }
    }

    fn work(&mut self) -> Result<()> {
        let (sender, reports) = mpsc::channel::<Report>();
        std::thread::scope(|scope| {
            let mut last_success = Instant::now();
            let mut was_working = true;
            while self.files.exist() {
                let began = Instant::now();
                // A run may look at rest for a moment between two processes, so the end needs two looks.
                let activity = match self.tick(scope, &sender, !was_working) {
                    Ok(activity) => {
                        last_success = began;
                        activity
                    }
                    Err(problem) if last_success.elapsed() > PATIENCE => return Err(problem),
                    Err(problem) => {
                        tracing::warn!("{problem}");
                        std::thread::sleep(SLOW_TICK);
                        Activity::Working
                    }
                };
                if activity == Activity::Idle && !was_working {
                    break;
                }

                let tick = if activity == Activity::Staying && !was_working { SLOW_TICK } else { TICK };
                was_working = activity == Activity::Working;
                let first = reports.recv_timeout(tick.max((began.elapsed() * REST).min(SLOW_TICK)));
                for (what, outcome) in first.into_iter().chain(reports.try_iter()) {
                    self.note(&what, outcome).unwrap_or_else(|problem| tracing::warn!("{problem}"));
                }
            }
            self.awake = None;
            Ok(())
        })
    }

    fn look(&self) -> Result<(Backlog, Schedule)> {
        let mut backlog = self.files.read()?;
        let standings = standing::all(self.repository, &backlog);
        let mut updated = backlog.clone();
        self.update(&mut updated, &standings);
        if updated != backlog {
            let known = backlog;
            backlog = self.files.change(|backlog| {
                // The standings say nothing of what has been added since.
                if *backlog == known {
                    *backlog = updated;
                }
                Ok(backlog.clone())
            })?;
            if backlog.tasks != known.tasks || backlog.queue.len() > known.queue.len() {
                return self.look();
            }
        }

        let moving = self.in_flight.values().filter(|flight| flight.what.kind != MoveKind::Land);
        let moving: HashSet<String> = moving.map(|flight| flight.what.name.clone()).collect();
        let schedule = schedule::of(&backlog, &standings, &moving, &clock::instant())?;
        Ok((backlog, schedule))
    }

    fn update(&self, backlog: &mut Backlog, standings: &Standings) {
        queue::tidy(backlog, standings);
        if let Some(open) = backlog.open_night_mut() {
            failures::count_endings(open, standings);
            night::keep_limits(self.repository, open);
        }
    }

    fn has_work(&self) -> Result<bool> {
        let (backlog, schedule) = self.look()?;
        Ok(schedule.is_working || backlog.open_night().is_some())
    }

    fn tick<'s>(
        &mut self,
        scope: &'s Scope<'s, '_>,
        sender: &Sender<Report>,
        may_end: bool,
    ) -> Result<Activity>
    where
        'a: 's,
    {
        let (backlog, schedule) = self.look()?;
        let mut moves: Vec<&Move> = schedule.moves.iter().collect();
        moves.sort_by_key(|what| self.is_repeat(what));
        for what in moves {
            if self.may_make(what) {
                tracing::info!("{:?} {}", what.kind, what.name);
                self.in_flight.insert(
                    what.name.clone(),
                    Flight { what: what.clone(), is_repeat: self.is_repeat(what) },
                );
                let (what, mover, sender) = (what.clone(), self.mover, sender.clone());
                scope.spawn(move || {
                    let outcome = mover(what.kind, &what.name);
                    let _ = sender.send((what, outcome));
                });
            }
        }

        let has_news_to_read = schedule.moves.iter().any(|what| !self.is_repeat(what));
        if schedule.is_working || has_news_to_read || self.in_flight.values().any(|flight| !flight.is_repeat)
        {
            self.last_work = Instant::now();
            self.awake = self.awake.take().or_else(|| Awake::keep(self.repository.host()));
            return Ok(Activity::Working);
        }
        if may_end {
            self.awake = None;
            night::end(self.repository, &backlog, &schedule)?;
        }
        let waits_for_user =
            schedule.moves.iter().any(|what| schedule.places[&what.name].phase == Phase::Held);
        let stays = !self.in_flight.is_empty() || (waits_for_user && self.last_work.elapsed() < LONGEST_STAY);
        Ok(if stays { Activity::Staying } else { Activity::Idle })
    }

    /// A run that crashes has another key each time, and must not be resumed for ever.
    fn tries_key(what: &Move) -> (String, String) {
        (what.name.clone(), if what.kind == MoveKind::Resume { String::new() } else { what.key.clone() })
    }

    fn is_repeat(&self, what: &Move) -> bool {
        what.is_poll && self.tries.contains_key(&Self::tries_key(what))
    }

    fn may_make(&self, what: &Move) -> bool {
        let is_landing = || self.in_flight.values().any(|flight| flight.what.kind == MoveKind::Land);
        !self.in_flight.contains_key(&what.name)
            && (what.kind != MoveKind::Land || !is_landing())
            && self.tries.get(&Self::tries_key(what)).is_none_or(|tries| tries.next <= Instant::now())
    }

    /// Says when a move that has ended may be made again, or gives it up.
    fn note(&mut self, what: &Move, outcome: Result<()>) -> Result<()> {
        self.in_flight.remove(&what.name);
        let now = Instant::now();
        let tries =
            self.tries.entry(Self::tries_key(what)).or_insert(Tries { count: 0, first: now, next: now });
        tries.count = if outcome.is_ok() && what.kind == MoveKind::Land { 0 } else { tries.count + 1 };
        let pause = if what.is_poll { tries.first.elapsed() / 8 } else { Duration::ZERO };
        tries.next = now + pause.clamp(Duration::from_secs(1), Duration::from_secs(120));

        let may_pass = |problem: &Problem| matches!(problem.code, Code::System | Code::Held | Code::Moved);
        let reason = match outcome {
            Err(problem) if !may_pass(&problem) || tries.count >= MOST_TRIES => problem.to_string(),
            Err(problem) => {
                tracing::warn!("{:?} {} is tried again: {problem}", what.kind, what.name);
                return Ok(());
            }
            Ok(()) if tries.count <= MOST_TRIES => return Ok(()),
            Ok(()) if what.kind == MoveKind::Resume => "The run was interrupted repeatedly.".to_owned(),
            Ok(()) => "The backlog tried repeatedly to continue this task, without progress.".to_owned(),
        };
        self.tries.remove(&Self::tries_key(what));
        self.give_up(what, reason)
    }

    fn give_up(&self, what: &Move, reason: String) -> Result<()> {
        tracing::warn!("{:?} {} is given up: {reason}", what.kind, what.name);
        let notice = Notice::of_run(
            &self.repository.git.root,
            &what.name,
            Status::Blocked,
            Some(Needs::Resume),
            Some(&reason),
        );
        self.files.change(|backlog| {
            if let Some(night) = backlog.open_night_mut() {
                failures::count(night, &what.name, &reason);
            }
            backlog.troubles.insert(what.name.clone(), Trouble { key: what.key.clone(), reason });
            Ok(())
        })?;
        notice.send(self.repository.host());
        Ok(())
    }
}
