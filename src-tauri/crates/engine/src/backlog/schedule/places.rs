//! Where one task or run stands, given those that it comes after, and which move it calls for.

use std::collections::{HashMap, HashSet};

use tripdeck_protocol::text::listed_briefly;

use crate::backlog::standing::{Standing, Standings};
use crate::run::backlog::{Backlog, Entry, Halt, Hold, Stage, Task};
use crate::run::operation::OperationKind;
use crate::run::{Layer, Stack};
use crate::wire::{MoveKind, Needs, Status};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    Queued,
    /// It takes one of the places for runs.
    Running,
    /// It has begun, and the backlog will move it on.
    Due,
    Done,
    Merged,
    Held,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    pub kind: MoveKind,
    pub name: String,
    /// The same for as long as it is the same move on the same code.
    pub key: String,
    /// Whether it only looks again at something that the backlog cannot change.
    pub is_poll: bool,
}

#[derive(Debug, Clone)]
pub struct Place {
    pub phase: Phase,
    pub reason: Option<String>,
    pub wish: Option<Move>,
    /// Whether its code is finished and will stay so, so that others can be stacked on it.
    pub can_carry: bool,
    /// Whether the backlog has given something up.
    pub can_retry: bool,
    /// The task whose being held holds this one.
    held_by: Option<String>,
}

impl Place {
    fn new(phase: Phase, reason: Option<String>) -> Self {
        Self { phase, reason, wish: None, can_carry: false, can_retry: false, held_by: None }
    }

    fn because(phase: Phase, reason: impl Into<String>) -> Self {
        Self::new(phase, Some(reason.into()))
    }

    fn given_up(reason: impl Into<String>) -> Self {
        Self { can_retry: true, ..Self::because(Phase::Held, reason) }
    }

    fn carrying(self) -> Self {
        Self { can_carry: true, ..self }
    }
}

pub(super) struct Placing<'a> {
    backlog: &'a Backlog,
    standings: &'a Standings,
    moving: &'a HashSet<String>,
    entries: HashMap<&'a str, &'a Entry>,
    places: HashMap<String, Place>,
}

impl<'a> Placing<'a> {
    pub fn new(backlog: &'a Backlog, standings: &'a Standings, moving: &'a HashSet<String>) -> Self {
        let entries = backlog.queue.iter().map(|entry| (entry.run.as_str(), entry)).collect();
        Self { backlog, standings, moving, entries, places: HashMap::new() }
    }

    /// Those that it comes after must have been added.
    pub fn add_task(&mut self, task: &Task) {
        let place = match self.standings.get(&*task.name) {
            _ if self.moving.contains(&*task.name) => Place::new(Phase::Running, None),
            Some(run) => self.of_run(&task.name, run, Some(task)),
            None => self.of_new(task),
        };
        self.places.insert(task.name.to_string(), place);
    }

    pub fn add_entry(&mut self, entry: &Entry) {
        let name = &entry.run;
        if let (false, Some(run)) = (self.places.contains_key(name), self.standings.get(name)) {
            let place = if self.moving.contains(name) {
                Place::new(Phase::Running, None)
            } else {
                self.of_run(name, run, None)
            };
            self.places.insert(name.clone(), place);
        }
    }

    pub fn finish(self) -> HashMap<String, Place> {
        self.places
    }

    fn halt(&self) -> Option<&Halt> {
        self.backlog.night.as_ref()?.halt.as_ref()
    }

    /// Has a place call for a move, unless that very move has failed before.
    fn wishing(&self, place: Place, kind: MoveKind, name: &str, about: &str) -> Place {
        let key = format!("{kind:?} {about}");
        match self.backlog.troubles.get(name) {
            Some(trouble) if trouble.key == key => Place::given_up(&trouble.reason),
            _ => Place { wish: Some(Move { kind, name: name.to_owned(), key, is_poll: false }), ..place },
        }
    }

    fn of_new(&self, task: &Task) -> Place {
        if let Some(hold) = task.hold {
            return held_by_user(hold);
        }
        let below = match self.below(&task.after, "It comes after") {
            Ok(below) => below,
            Err(place) => return *place,
        };
        let place =
            self.wishing(Place::new(Phase::Queued, None), MoveKind::Start, &task.name, &below.message());
        if place.phase == Phase::Queued && (self.halt().is_some() || self.backlog.open_night().is_none()) {
            return Place::new(Phase::Queued, self.halt().map(|halt| halt.reason.clone()));
        }
        place
    }

    /// Those of some runs that are not merged, if all of them can be built on. Otherwise the place of what waits for them.
    fn below(&self, names: &[String], words: &str) -> Result<Stack, Box<Place>> {
        let mut stack = Stack::default();
        let mut unfinished = Vec::new();
        for name in names {
            let run = self.standings.get(name);
            if run.is_some_and(|run| run.has_landed) {
                continue;
            }
            // One that was dropped from the backlog has no place.
            let place = self.places.get(name);
            match run {
                Some(run) if place.map_or(run.status == Status::Done, |place| place.can_carry) => {
                    stack.0.push(Layer { run: name.clone(), code: run.code.clone() });
                }
                _ if place.is_none_or(|place| place.phase == Phase::Held) => {
                    let root = place.and_then(|place| place.held_by.clone());
                    let through = root.as_ref().map(|root| format!(" by `{root}`")).unwrap_or_default();
                    let held =
                        Place::because(Phase::Held, format!("{words} `{name}`, which is held{through}."));
                    return Err(Box::new(Place { held_by: root.or(Some(name.clone())), ..held }));
                }
                _ => unfinished.push(format!("`{name}`")),
            }
        }
        if unfinished.is_empty() {
            return Ok(stack);
        }
        Err(Box::new(Place::because(Phase::Queued, format!("{words} {}.", listed_briefly(&unfinished)))))
    }

    fn of_run(&self, name: &str, run: &Standing, task: Option<&Task>) -> Place {
        let entry = self.entries.get(name).copied();
        let is_asked = entry.is_some_and(|entry| !entry.is_automatic);
        if run.is_merged || (run.has_landed && !is_asked) {
            return Place::new(Phase::Merged, None);
        }
        if run.is_discarded {
            return Place::given_up("Its run was discarded. Release the task to start it again.");
        }
        if run.is_reverted && !is_asked {
            return Place::because(Phase::Held, "It was merged, and then reverted.");
        }
        match run.operation {
            Some(OperationKind::Merge | OperationKind::Propose) if entry.is_some() => {}
            Some(OperationKind::Merge | OperationKind::Propose) => {
                return Place::because(Phase::Due, "It is being merged.");
            }
            Some(_) => return Place::new(Phase::Running, None),
            None => {}
        }
        if run.status == Status::Running {
            let sent_back = match entry.map(|entry| &entry.stage) {
                Some(Stage::SentBack { reason, .. }) => {
                    Some(format!("It went back to its builder. {reason}"))
                }
                _ => None,
            };
            return Place::new(Phase::Running, run.reason.clone().or(sent_back));
        }
        if let Some(hold) = task.and_then(|task| task.hold).filter(|_| !is_asked) {
            return held_by_user(hold);
        }

        // What the user has asked to merge goes on whatever the backlog's limits say.
        let halt = self.halt().filter(|_| !is_asked);
        let merges = entry.is_some() || task.is_some_and(|task| task.merge);
        let is_finished = run.status == Status::Done || (merges && run.needs == Some(Needs::Update));
        if !is_finished || run.is_taken_over {
            return self.of_unfinished(name, run, is_asked);
        }
        if run.is_empty {
            return Place::because(Phase::Held, "The run finished without changing any code.");
        }
        if !run.stack.is_empty() {
            return self.of_stacked(name, run, halt);
        }
        if !merges {
            return Place::because(Phase::Done, run.reason.as_deref().unwrap_or("It waits for your review."))
                .carrying();
        }
        self.in_queue(name, run, entry, halt)
    }

    fn of_unfinished(&self, name: &str, run: &Standing, is_asked: bool) -> Place {
        let night = self.backlog.open_night().filter(|night| night.halt.is_none());
        let is_due = night.is_some_and(|night| night.to_resume.contains(name))
            || (run.status == Status::Interrupted && (is_asked || night.is_some()));
        if is_due && !run.is_taken_over {
            return self.wishing(Place::new(Phase::Due, None), MoveKind::Resume, name, &run.updated_at);
        }
        if let Some(base) = run.newer_base.as_ref().filter(|_| self.halt().is_none() && !run.is_taken_over) {
            let place = Place::because(Phase::Due, "Its base failed the checks, and has changed since.");
            return self.wishing(place, MoveKind::Follow, name, base.as_str());
        }
        let reason = match self.halt() {
            Some(halt) if run.is_paused() => &halt.reason,
            _ => run.reason.as_deref().unwrap_or("Its run is not running. Resume it to continue."),
        };
        if run.may_resume() && self.backlog.night.as_ref().is_some_and(|night| night.to_resume.contains(name))
        {
            return Place::because(Phase::Held, "It continues when you run the backlog.");
        }
        Place { can_retry: run.may_resume() && self.halt().is_none(), ..Place::because(Phase::Held, reason) }
    }

    fn of_stacked(&self, name: &str, run: &Standing, halt: Option<&Halt>) -> Place {
        let below = match self.below(&run.stack.names(), "It is stacked on") {
            Ok(below) => below,
            Err(place) if place.phase == Phase::Held => return *place,
            Err(place) => return Place { phase: Phase::Done, ..*place },
        };
        if below == run.stack {
            return Place::because(Phase::Done, below.obstacle()).carrying();
        }
        let reason = format!("It still needs the latest changes from {}.", run.stack.listed());
        match halt {
            Some(halt) => Place::because(Phase::Done, format!("{reason} {}", halt.reason)),
            None => {
                self.wishing(Place::because(Phase::Due, reason), MoveKind::Follow, name, &below.message())
            }
        }
    }

    fn in_queue(&self, name: &str, run: &Standing, entry: Option<&Entry>, halt: Option<&Halt>) -> Place {
        // What was found of other code says nothing of this.
        let stage =
            entry.filter(|entry| entry.code == run.code.as_str()).map_or(&Stage::Ready, |entry| &entry.stage);
        let about = format!("{} {:?}", run.updated_at, std::mem::discriminant(stage));
        let landing = |place: Place, is_poll: bool| {
            if let Some(halt) = halt.filter(|halt| halt.is_users) {
                return Place::because(Phase::Done, &halt.reason).carrying();
            }
            let mut place = self.wishing(place, MoveKind::Land, name, &about);
            place.wish.iter_mut().for_each(|wish| wish.is_poll = is_poll);
            place
        };

        match stage {
            Stage::Ready | Stage::SentBack { .. } => {
                landing(Place::because(Phase::Due, "It is in the merge queue."), false)
            }
            Stage::Refused { reason, .. } => match halt {
                Some(halt) => Place::because(Phase::Held, format!("{reason}\n{}", halt.reason)),
                None => self.wishing(Place::because(Phase::Due, reason), MoveKind::SendBack, name, &about),
            },
            Stage::Waiting { reason, base: None } => {
                landing(Place::because(Phase::Held, reason).carrying(), true)
            }
            // Whatever was stacked on it would begin on the same broken base.
            Stage::Waiting { reason, .. } => landing(Place::because(Phase::Held, reason), true),
            Stage::Proposed { reason, is_settled: false, .. } => {
                landing(Place::because(Phase::Due, reason), true)
            }
            Stage::Proposed { reason, .. } => landing(Place::because(Phase::Done, reason).carrying(), true),
            Stage::Declined { reason } => Place::because(Phase::Done, reason).carrying(),
            Stage::Failed { reason } => Place::given_up(reason),
        }
    }
}

fn held_by_user(hold: Hold) -> Place {
    let reason = match hold {
        Hold::User => "You hold it.",
        Hold::Proposed => "An agent proposed this task, and you have not accepted it yet.",
    };
    Place::because(Phase::Held, reason)
}
