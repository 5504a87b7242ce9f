//! Where each task and each queued run stands, and what is due. This reads nothing but what it is given.

mod places;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use tripdeck_protocol::text::counted;

use super::order;
use super::standing::Standings;
use crate::run::backlog::{Backlog, Entry, Fault, Night, Stage};
use crate::sys::{Result, clock};
use crate::wire::MoveKind;
use places::Placing;
pub use places::{Move, Phase, Place};

pub struct Schedule {
    /// By the name of a task or a run.
    pub places: HashMap<String, Place>,
    /// Those that may be made now. Of the landings, only one at a time may.
    pub moves: Vec<Move>,
    /// Whether anything will still happen without the user.
    pub is_working: bool,
}

/// `moving` has the names for which a move other than a landing is being made.
pub fn of(backlog: &Backlog, standings: &Standings, moving: &HashSet<String>, now: &str) -> Result<Schedule> {
    let mut placing = Placing::new(backlog, standings, moving);
    for index in order::sorted(&backlog.tasks)? {
        placing.add_task(&backlog.tasks[index]);
    }
    backlog.queue.iter().for_each(|entry| placing.add_entry(entry));

    let mut schedule = Schedule { places: placing.finish(), moves: Vec::new(), is_working: false };
    let mut room = Room::of(backlog, &schedule.places);
    // What has begun goes before what has not.
    let queued = backlog.queue.iter().map(|entry| entry.run.as_str());
    let (begun, new): (Vec<_>, Vec<_>) =
        backlog.tasks.iter().partition(|task| standings.contains_key(&*task.name));
    let entries: HashMap<&str, &Entry> =
        backlog.queue.iter().map(|entry| (entry.run.as_str(), entry)).collect();
    let tasks = begun.into_iter().chain(new).filter(|task| !entries.contains_key(&*task.name));

    for name in queued.chain(tasks.map(|task| &*task.name)) {
        let Some(place) = schedule.places.get_mut(name) else { continue };
        schedule.is_working |= matches!(place.phase, Phase::Running | Phase::Due);
        let Some(wish) = place.wish.clone() else {
            if place.phase == Phase::Queued && place.reason.is_none() {
                place.reason = room.too_many_waiting();
            }
            continue;
        };
        match room.take(&wish, entries.get(name).copied(), now) {
            Ok(()) => {
                schedule.is_working |= !wish.is_poll;
                schedule.moves.push(wish);
            }
            Err(Wait { reason, ends_by_itself }) => {
                schedule.is_working |= ends_by_itself;
                place.reason = Some(
                    [Some(reason), place.reason.take()].into_iter().flatten().collect::<Vec<_>>().join("\n"),
                );
            }
        }
    }
    Ok(schedule)
}

/// What the limits leave.
struct Room<'a> {
    night: Option<&'a Night>,
    parallel: usize,
    running: usize,
    most_waiting: Option<u32>,
    /// The tasks that wait for review, and those at work, since any may come to.
    waiting: usize,
    /// Each path with the run that is resolving a conflict in it.
    resolving: HashMap<&'a str, &'a str>,
}

struct Wait {
    reason: String,
    ends_by_itself: bool,
}

impl<'a> Room<'a> {
    fn of(backlog: &'a Backlog, places: &HashMap<String, Place>) -> Self {
        let phase = |name: &str| places.get(name).map(|place| place.phase);
        let is_going = |name: &str| matches!(phase(name), Some(Phase::Running | Phase::Due));
        let mut room = Self {
            night: backlog.open_night(),
            parallel: backlog.night.as_ref().map_or(Night::PARALLEL, |night| night.parallel) as usize,
            running: places.values().filter(|place| place.phase == Phase::Running).count(),
            most_waiting: backlog.night.as_ref().and_then(|night| night.most_waiting),
            waiting: backlog
                .tasks
                .iter()
                .filter(|task| phase(&task.name) == Some(Phase::Done) || is_going(&task.name))
                .count(),
            resolving: HashMap::new(),
        };
        for entry in &backlog.queue {
            let is_away =
                matches!(entry.stage, Stage::SentBack { .. }) || phase(&entry.run) == Some(Phase::Running);
            if is_away && is_going(&entry.run) {
                room.begin_resolving(entry);
            }
        }
        room
    }

    fn too_many_waiting(&self) -> Option<String> {
        let most = self.most_waiting.filter(|most| self.waiting >= *most as usize)?;
        Some(format!("At most {} may be running or waiting for your review.", counted(most as usize, "task")))
    }

    fn begin_resolving(&mut self, entry: &'a Entry) {
        self.resolving.extend(conflicts(entry).iter().map(|path| (path.as_str(), entry.run.as_str())));
    }

    fn take(&mut self, wish: &Move, entry: Option<&'a Entry>, now: &str) -> std::result::Result<(), Wait> {
        let soon = |reason: String| Err(Wait { reason, ends_by_itself: true });
        match wish.kind {
            MoveKind::Land => return Ok(()),
            MoveKind::Start | MoveKind::Resume => {
                let starts_at = self.night.and_then(|night| night.starts_at.as_deref());
                if let Some(time) = starts_at.filter(|time| *time > now) {
                    return soon(format!("The backlog starts on {}.", clock::shown(time)));
                }
            }
            // Otherwise each would resolve its conflicts again after every other's merge.
            MoveKind::SendBack => {
                let paths = entry.map_or(&[][..], conflicts);
                if let Some(other) = paths.iter().find_map(|path| self.resolving.get(path.as_str())) {
                    return soon(format!(
                        "It waits for `{other}`, which is resolving a conflict in the same files."
                    ));
                }
            }
            MoveKind::Follow => {}
        }

        if let Some(reason) = self.too_many_waiting().filter(|_| wish.kind == MoveKind::Start) {
            return Err(Wait { reason, ends_by_itself: false });
        }
        if self.running >= self.parallel {
            return soon(format!("It is queued, because at most {} may run at once.", self.parallel));
        }

        self.running += 1;
        self.waiting += usize::from(wish.kind == MoveKind::Start);
        if let (MoveKind::SendBack, Some(entry)) = (wish.kind, entry) {
            self.begin_resolving(entry);
        }
        Ok(())
    }
}

fn conflicts(entry: &Entry) -> &[String] {
    match &entry.stage {
        Stage::Refused { fault: Fault::Conflict(paths), .. }
        | Stage::SentBack { fault: Fault::Conflict(paths), .. } => paths,
        _ => &[],
    }
}
