//! Starts attempts at a turn until one is accepted, or none is left.

use tripdeck_protocol::text::{capitalize, counted, excerpt};
use tripdeck_protocol::{Note, Place, Submission};

use super::attempt::{Attempt, Verdict, last_words};
use super::review::Objections;
use super::task::Task;
use super::{admission, disputes, stand_in, unfinished};
use crate::exec::{AttemptLog, Flow, Halt, NewAttempt};
use crate::plugins::actors;
use crate::run::store::{Accepted, AttemptState};
use crate::run::waivers::Findings;
use crate::storage::user_edits;
use crate::sys::{Action, Suggestion};

/// Returns the accepted turn if it is to be saved after the batch.
pub(super) fn until_accepted(task: &Task, mut feedback: Vec<String>) -> Flow<Option<Accepted>> {
    let Task { turns, turn, workdir, company } = *task;
    let storage = turns.storage;
    let executor = storage.executor;
    let store = &storage.run.store;
    let agents = admission::agents(task)?;
    let mut agent = &agents[0];
    {
        let _worktrees = storage.worktrees.lock();
        feedback.extend(unfinished::restore(store, turn, workdir)?);
    }

    let mut is_clean = feedback.is_empty();
    let mut said = String::new();
    let mut rejected = Submission::default();
    let mut number = 1;
    let mut is_disputed = false;
    let mut is_held_back = false;
    // A dispute is no fault of form, so it costs no attempt.
    while number <= storage.run.config.limits.attempts + u32::from(is_disputed) {
        let clean: Vec<_> =
            if is_clean && !company.shares_folder { workdir.worktrees().collect() } else { Vec::new() };
        agent = admission::choose(task, &agents)?;
        let Some(place) = user_edits::wait_to_start(storage, Some(&agent.name), &clean)? else {
            return Ok(None);
        };
        // Counted before anybody can see the attempt, so that every note which is meant for it cancels it.
        let known_notes = store.redo_notes(&turn.id).count();
        executor.may_spend()?;
        let new = NewAttempt {
            turn: &turn.id,
            role: &turn.role,
            task: &turn.task,
            title: &turn.title,
            agent: Some(agent),
            actor: Some(actors::actor(storage.run, turn, agent)),
        };
        let log = executor.begin(new)?;
        let attempt =
            Attempt { task, agent, number, feedback: &feedback, rejected: &rejected, known_notes, log: &log };
        let verdict = log.end_on_halt(attempt.run())?;
        drop(place);

        is_clean = !matches!(verdict, Verdict::Rejected(..) | Verdict::Accepted(_));
        let state;
        (state, feedback) = match verdict {
            Verdict::Rejected(findings, work) => {
                rejected = work;
                (AttemptState::Rejected, findings)
            }
            Verdict::Failed(how) => {
                rejected = Submission::default();
                (AttemptState::Failed, vec![format!("The attempt {how}.")])
            }
            Verdict::Limited(words, resets_at) => {
                log.end(
                    AttemptState::Cancelled,
                    &[format!("The provider's limit does not count as an attempt: {words}")],
                )?;
                let has_fallback = stand_in::is_available(&agents, agent, &executor.throttle);
                executor.throttle.limit(
                    &agent.name,
                    &executor.masks.output.mask(&words),
                    resets_at,
                    has_fallback,
                )?;
                continue;
            }
            Verdict::Asked => {
                log.note("It has questions for you, and starts again with your answers.");
                log.end(AttemptState::Accepted, &[])?;
                return Ok(None);
            }
            Verdict::Withdrawn => {
                let note = store.redo_notes(&turn.id).all().pop().unwrap_or_default();
                let impact = format!("The user cancelled it, to have it repeated: {}", excerpt(&note, 200));
                let _worktrees = storage.worktrees.lock();
                store.note(
                    "turn-withdrawn",
                    &turn.id,
                    impact.clone(),
                    "Log a turn that the user had repeated",
                )?;
                log.end(AttemptState::Cancelled, &[impact])?;
                continue;
            }
            Verdict::Accepted(accepted) => {
                executor.throttle.lift(&agent.name)?;
                log.end(AttemptState::Accepted, &[])?;
                if company.is_behind_writer {
                    return Ok(Some(*accepted));
                }
                let objections = publish(task, &accepted, &log, &mut is_disputed)?;
                if objections.feedback.is_empty() {
                    return Ok(None);
                }
                // The last attempt stays on record, so that a waiver needs no agent to do it again.
                let is_last = number >= storage.run.config.limits.attempts + u32::from(is_disputed);
                is_held_back = is_last && objections.are_waivable;
                if !is_held_back {
                    store.accepted().forget(&turn.id)?;
                }
                rejected = accepted.work;
                (AttemptState::Rejected, objections.feedback)
            }
        };
        log.end(state, &feedback)?;
        said = last_words(&log);
        number += 1;
    }
    let halt = give_up(task, &agent.name, &feedback, &said, is_held_back)?;
    if turn.place != Place::Apart {
        return Err(halt);
    }
    // Its protocol hears of the failure, and goes on with the others.
    let _worktrees = storage.worktrees.lock();
    task.clear_workdir(None)?;
    Ok(None)
}

/// Returns feedback if the turn is not saved. It is sent back for one dispute at most.
fn publish(task: &Task, accepted: &Accepted, log: &AttemptLog, is_disputed: &mut bool) -> Flow<Objections> {
    let worktrees = task.turns.storage.worktrees;
    let publisher = task.turns.publisher();
    let tree = accepted.trees.as_ref().map(|(_, tree)| tree);
    let mut lock = worktrees.lock();
    if task.turn.place == Place::Apart {
        return publisher.publish_apart(accepted);
    }
    if let Some(objections) = publisher.refusal(accepted, tree, Some(log))? {
        return Ok(objections);
    }
    if tree.is_some() && !*is_disputed {
        // The checks may take long.
        drop(lock);
        let feedback = disputes::send_back(task.turns.benches, worktrees.main_of(task.turn), accepted)?;
        if !feedback.is_empty() {
            *is_disputed = true;
            return Ok(feedback.into());
        }
        lock = worktrees.lock();
    }
    let saved = publisher.publish(accepted, tree);
    drop(lock);
    Ok(saved?.into())
}

/// An exit code says little, so an agent that exited is quoted by its last line. `said` begins with a heading.
fn main_cause(feedback: &[String], said: &str) -> String {
    let finding = feedback.first().map_or("", String::as_str);
    let last_line = said.lines().skip(1).map(str::trim).filter(|line| !line.is_empty()).last();
    let cause = last_line.filter(|_| finding.starts_with("The attempt exited")).unwrap_or(finding);
    excerpt(cause, 200)
}

fn give_up(task: &Task, agent: &str, feedback: &[String], said: &str, is_held_back: bool) -> Flow<Halt> {
    let run = task.turns.storage.run;
    let turn = task.turn;
    let role = capitalize(&turn.role);
    let times = counted(run.config.limits.attempts as usize, "attempt");
    let impact = format!("The {role} did not finish in {times}");
    run.store.note(Note::TURN_FAILED, &turn.id, impact, "Log a turn that used up its attempts")?;

    if is_held_back {
        let name = run.name();
        return Ok(Halt::blocked(Findings::of(run)?.why_held_back())
            .suggest(Suggestion::ShowHeld { run: name.to_string() })
            .suggest(Suggestion::waive(name))
            .suggest(Suggestion::reload(name)));
    }

    let findings: String = feedback.iter().map(|finding| format!("\n- {}", excerpt(finding, 400))).collect();
    let reason = format!(
        "The {role} (agent `{agent}`) did not finish: {}\nIt could not complete \"{}\" in {times}:{findings}\n{said}\
         Fix the agent or choose another, then resume.",
        main_cause(feedback, said),
        turn.title
    );
    Ok(Halt::blocked(reason)
        .suggest(Suggestion::act(Action::Adjust, run.name()))
        .suggest(Suggestion::reload(run.name())))
}
