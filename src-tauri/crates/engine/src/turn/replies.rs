//! The answers that a turn owes to the user's comments. Each is a required output, so a missed one sends it back.

use serde::Serialize;
use tripdeck_protocol::{Comment, Submission, Turn};

use crate::run::anchor::{self, Ends};
use crate::run::records::{Thread, ThreadMessage};
use crate::run::{Run, threads};
use crate::sys::Result;

const KIND: &str = "reply";

/// A thread as the prompt has it.
#[derive(Serialize)]
pub(super) struct Owed {
    id: u32,
    place: String,
    deleted: bool,
    quote: Option<String>,
    messages: Vec<ThreadMessage>,
}

fn file_of(id: u32) -> String {
    format!("{KIND}-{id}.md")
}

fn ids_in(turn: &Turn) -> Vec<u32> {
    let id = |file: &str| file.strip_prefix(KIND)?.strip_prefix('-')?.strip_suffix(".md")?.parse().ok();
    turn.outputs.iter().filter_map(|output| id(&output.file)).collect()
}

/// Gives each thread that awaits an answer to the first of the turns whose role wrote what it is about.
pub fn with_owed(run: &Run, mut turns: Vec<Turn>) -> Result<Vec<Turn>> {
    for thread in threads::all(run)? {
        // An answer whose turn is due again was noted just before a crash.
        let has_answered = |turn: &Turn| thread.messages.last().is_some_and(|last| last.source == turn.id);
        let owes = |turn: &&mut Turn| {
            has_answered(turn) || (thread.awaits_answer() && is_author(run, turn, &thread))
        };
        if let Some(turn) = turns.iter_mut().find(owes) {
            *turn = turn.clone().must_write(KIND, file_of(thread.id), format!("comment {}", thread.id));
        }
    }
    Ok(turns)
}

/// The authors of the plan that owe an answer. Once a run is done, no turn of theirs would come by itself.
pub fn owing_on_plan(run: &Run) -> Result<Vec<&'static str>> {
    let waiting =
        threads::all(run)?.into_iter().filter(|thread| !thread.is_on_code && thread.awaits_answer());
    Ok(waiting.filter_map(|thread| run.protocol().author_of(&thread.comment.on)).collect())
}

fn is_author(run: &Run, turn: &Turn, thread: &Thread) -> bool {
    let on = &thread.comment.on;
    if !thread.is_on_code {
        return run.protocol().author_of(on) == Some(&turn.role);
    }
    let is_in_lane =
        turn.repo.is_none() || run.lane_with(on).is_some_and(|(_, lane, _)| lane.id.repo() == turn.repo);
    is_in_lane && run.duties(&turn.task, &turn.role).builds && !run.protocol().leaves_to_later_turn(turn, on)
}

pub(super) fn owed(run: &Run, turn: &Turn) -> Result<Vec<Owed>> {
    let ids = ids_in(turn);
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let ends = Ends::of(run)?;
    let mut all = Vec::new();
    for Thread { id, comment, mut messages, .. } in
        threads::all(run)?.into_iter().filter(|it| ids.contains(&it.id))
    {
        let now = anchor::locate(run, &comment, &ends)?;
        messages.retain(|message| message.source != turn.id);
        let place = Comment { on: now.path, lines: now.lines, ..Comment::default() }.place();
        all.push(Owed { id, place, deleted: comment.deleted, quote: comment.quote, messages });
    }
    Ok(all)
}

/// Adds a turn's answers to their threads. Call this before the turn is saved, after which a crash would lose them.
pub(super) fn note(run: &Run, turn: &Turn, work: &Submission) -> Result<()> {
    let ids = ids_in(turn);
    if ids.is_empty() {
        return Ok(());
    }
    let answer = |id: u32| Some((id, work.files.get(&file_of(id))?.as_str()));
    threads::set_answers(run, &turn.id, &turn.role, &ids.into_iter().filter_map(answer).collect::<Vec<_>>())
}

/// For a turn that could not be saved.
pub(super) fn take_back(run: &Run, turn: &Turn) -> Result<()> {
    note(run, turn, &Submission::default())
}
