//! Takes the user's requests from the queue. Each is saved as a step, or refused with its cause.

use std::path::Path;

use tripdeck_protocol::Request;

use super::RunnerHooks;
use super::branch_ops::{self, Outcome};
use crate::exec::Flow;
use crate::run::store::Queued;
use crate::run::{Run, Store, threads};
use crate::storage::Storage;
use crate::sys::{Result, files};
use crate::turn::{questions, replies};

/// Whether the next one brings another base, or other code.
pub(super) fn moves_branch(store: &Store) -> Result<bool> {
    let Some(path) = store.queue().files().into_iter().next() else { return Ok(false) };
    Ok(matches!(files::read_json(&path)?, Some(Queued::BranchOp(_))))
}

/// Says whether there was one.
pub(super) fn take_oldest(storage: &Storage, hooks: &dyn RunnerHooks) -> Flow<bool> {
    let store = &storage.run.store;
    let Some(path) = store.queue().files().into_iter().next() else { return Ok(false) };
    match files::read_json(&path)? {
        Some(Queued::Request(request)) => answer(storage, hooks, &request, &path)?,
        Some(Queued::BranchOp(op)) => match branch_ops::apply(storage, &op, &path)? {
            Outcome::Done => {}
            Outcome::Becomes(request) => answer(storage, hooks, &request, &path)?,
            Outcome::Refused(cause, halt) => {
                refuse(store, &path, &cause)?;
                halt.map_or(Ok(()), Err)?;
            }
        },
        None => {}
    }
    Ok(true)
}

/// Makes a follow-up for an author who still owes an answer, and is not among `asked`. Says whether there was one.
pub(super) fn ask_for_answers(run: &Run, asked: &mut Vec<&'static str>) -> Result<bool> {
    let Some(author) = replies::owing_on_plan(run)?.into_iter().find(|author| !asked.contains(author)) else {
        return Ok(false);
    };
    asked.push(author);
    let text = format!("{author}: Answer my comments on your part of the plan.");
    run.store.queue().push(&Queued::Request(Request::Followup { text }))?;
    Ok(true)
}

fn answer(storage: &Storage, hooks: &dyn RunnerHooks, request: &Request, path: &Path) -> Flow {
    let store = &storage.run.store;
    if let Request::Answers { questions, text } = request {
        questions::close(store, questions, text)?;
    }
    let ask = |request: &Request| {
        storage.ask(|protocol, documents, facts| protocol.answer(documents, facts, request))
    };
    let mut answer = ask(request)?;
    if answer.is_err()
        && let Some(other) = hooks.in_other_words(request)
    {
        answer = ask(&other)?.or(answer);
    }
    match answer {
        Ok(step) => {
            threads::add_comments(storage.run, request, &files::name_of(path))?;
            storage.save_documents(&step, Some(path))
        }
        Err(cause) => Ok(refuse(store, path, &cause)?),
    }
}

/// It applied when it was made. The user's words are kept, and the log says where.
fn refuse(store: &Store, path: &Path, cause: &str) -> Result<()> {
    let queue = store.queue();
    let impact = format!("The request no longer applied when it was handled: {cause}");
    store.note(
        "request-dropped",
        &store.shown(&queue.refused_path(path)),
        impact,
        "Log a request that came too late",
    )?;
    queue.refuse(path, cause)
}
