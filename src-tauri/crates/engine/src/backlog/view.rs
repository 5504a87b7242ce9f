//! The backlog as front ends see it.

use std::collections::HashSet;

use super::schedule::{self, Phase, Schedule};
use super::{queue, standing};
use crate::repository::Repository;
use crate::run::backlog::{self, BacklogFiles};
use crate::sys::{Result, clock, files};
use crate::wire::{BacklogView, Convert, Hold, JSON_VERSION, Night, QueueEntry, Task, TaskState};

pub fn of(repository: &Repository) -> Result<BacklogView> {
    let stored = BacklogFiles::of(&repository.git);
    let mut backlog = stored.read()?;
    let standings = standing::all(repository, &backlog);
    queue::tidy(&mut backlog, &standings);
    let Schedule { places, moves, .. } =
        schedule::of(&backlog, &standings, &HashSet::new(), &clock::instant())?;
    // Nothing tells a dispatcher of a merge by hand. A night that was interrupted goes on only at the user's word.
    if backlog.open_night().is_none() && moves.iter().any(|what| !what.is_poll) {
        stored.wake(repository.host()).unwrap_or_else(|problem| tracing::warn!("{problem}"));
    }
    let keeps_base = backlog.unfinished_base().is_some();

    let task = |task: backlog::Task| {
        let place = &places[&*task.name];
        let run = standings.get(&*task.name);
        let has_landed = run.is_some_and(|run| run.has_landed);
        Task {
            state: if has_landed { TaskState::Merged } else { state_of(place.phase) },
            reason: place.reason.clone().filter(|_| !has_landed),
            hold: task
                .hold
                .filter(|_| !has_landed)
                .map(|hold| if hold == backlog::Hold::User { Hold::User } else { Hold::Proposed }),
            can_retry: place.can_retry,
            has_run: run.is_some_and(|run| !run.is_discarded),
            verdict: run.and_then(|run| run.verdict),
            cost_usd: run.and_then(|run| run.cost_usd),
            cost_partial: run.is_some_and(|run| run.cost_partial),
            name: task.name.to_string(),
            text: task.text,
            kind: task.kind,
            after: task.after,
            merge: task.merge,
            choices: task.choices.convert(),
            issue: task.issue,
        }
    };
    let entry = |entry: backlog::Entry| {
        let place = places.get(&entry.run)?;
        Some(QueueEntry {
            state: state_of(place.phase),
            reason: place.reason.clone(),
            pull_request: standings.get(&entry.run)?.pull_request.clone(),
            is_automatic: entry.is_automatic,
            times_sent_back: entry.times_sent_back,
            run: entry.run,
        })
    };
    let night = |night: backlog::Night| Night {
        spent_usd: (night.spent_usd(&repository.git.common_dir) * 1e6).round() / 1e6,
        base: night.base,
        keeps_base,
        parallel: night.parallel,
        most_waiting: night.most_waiting,
        budget_usd: night.budget_usd,
        starts_at: night.starts_at,
        stops_at: night.stops_at,
        ended_at: night.ended_at,
        halt: night.halt.map(|halt| halt.reason),
    };
    let pid = || files::read_text(&stored.path("dispatcher.pid")).ok()??.parse().ok();
    Ok(BacklogView {
        version: JSON_VERSION,
        tasks: backlog.tasks.into_iter().map(task).collect(),
        queue: backlog.queue.into_iter().filter_map(entry).collect(),
        night: backlog.night.map(night),
        pid: if stored.is_dispatching() { pid() } else { None },
        kinds: repository.engine.task_kinds(&repository.git.root),
    })
}

fn state_of(phase: Phase) -> TaskState {
    match phase {
        Phase::Queued => TaskState::Queued,
        Phase::Running | Phase::Due => TaskState::Started,
        Phase::Done => TaskState::Done,
        Phase::Merged => TaskState::Merged,
        Phase::Held => TaskState::Held,
    }
}
