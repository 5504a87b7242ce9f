//! Cancels a turn in flight, which starts again with the user's note.

use std::time::{Duration, Instant};

use tripdeck_protocol::text::listed;

use super::perform_on;
use crate::repository::Repository;
use crate::run::Run;
use crate::run::operation::OperationKind;
use crate::run::store::{Attempt, AttemptState};
use crate::sys::{Action, Problem, RequestOption, Result, Suggestion, files, threads};

const CANCEL_PATIENCE: Duration = Duration::from_secs(60);
/// A turn that another redo has just cancelled takes a moment to start again.
const RESTART_PATIENCE: Duration = Duration::from_secs(2);

/// Returns the turn's title.
pub fn turn(repository: &Repository, name: &str, turn: Option<&str>, note: &str) -> Result<String> {
    if note.trim().is_empty() {
        return Err(Problem::refused("The note is blank.").hint("Say what it should do differently."));
    }
    perform_on(repository, name, OperationKind::Redo, |operation, run| {
        wait_while(run, RESTART_PATIENCE, || is_restarting(run));
        let attempt = attempt_in_flight(run, turn)?;
        operation.step(&format!("Cancelling \"{}\".", attempt.title))?;
        // From this one write on, no attempt that was not told the note is accepted.
        let file = run.store.redo_notes(&attempt.turn).add(note.trim())?;

        let state = || {
            run.store
                .attempts()
                .all()
                .into_iter()
                .find(|it| it.turn == attempt.turn && it.number == attempt.number)
                .map(|it| it.state)
        };
        wait_while(run, CANCEL_PATIENCE, || {
            state() == Some(AttemptState::Running) && !operation.is_cancelled()
        });
        if state() != Some(AttemptState::Accepted) {
            return Ok(attempt.title);
        }
        files::remove(&file)?;
        Err(Problem::refused(format!("\"{}\" finished before it could be cancelled.", attempt.title))
            .hint("Leave a note for the next turn, or rewind the run to undo code.")
            .suggest(Suggestion::act(Action::Note, name))
            .suggest(Suggestion::act(Action::Rewind, name)))
    })
}

/// For no longer than the runner lives.
fn wait_while(run: &Run, patience: Duration, condition: impl Fn() -> bool) {
    let deadline = Instant::now() + patience;
    while run.store.is_locked() && condition() && Instant::now() < deadline {
        std::thread::sleep(threads::POLL / 2);
    }
}

fn is_restarting(run: &Run) -> bool {
    let all = run.store.attempts().all();
    let is_last = |attempt: &Attempt| {
        all.iter().all(|other| other.turn != attempt.turn || other.number <= attempt.number)
    };
    all.iter().any(|attempt| {
        attempt.state == AttemptState::Cancelled
            && run.store.redo_notes(&attempt.turn).count() > 0
            && is_last(attempt)
    })
}

fn attempt_in_flight(run: &Run, turn: Option<&str>) -> Result<Attempt> {
    let mut running = run.store.attempts().all();
    running.retain(|attempt| attempt.state == AttemptState::Running && attempt.agent.is_some());
    if running.is_empty() || !run.store.is_locked() {
        return Err(Problem::refused(format!("No agent of `{}` is working right now.", run.name()))
            .hint("Leave a note for the next turn instead.")
            .suggest(Suggestion::act(Action::Note, run.name())));
    }
    let mut ids: Vec<String> = running.iter().map(|attempt| attempt.turn.clone()).collect();
    ids.sort();
    if let Some(turn) = turn {
        running.retain(|attempt| {
            attempt.turn.eq_ignore_ascii_case(turn) || attempt.role.eq_ignore_ascii_case(turn)
        });
    }
    match running.pop() {
        Some(attempt) if running.is_empty() => Ok(attempt),
        _ => Err(Problem::refused(format!("The running turns are {}.", listed(&ids)))
            .hint("Name one of them, or its role.")
            .suggest(Suggestion::retry(RequestOption::Turn))),
    }
}
