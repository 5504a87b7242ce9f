//! Changes a run's threads. The runner and the user's front ends both do, so each change takes a lock.

use tripdeck_protocol::{Comment, Request};

use super::records::{Thread, ThreadMessage, Threads};
use super::{Run, anchor};
use crate::sys::{Code, Lock, Problem, Result, clock};

pub fn all(run: &Run) -> Result<Vec<Thread>> {
    Ok(run.store.get_or_default::<Threads>()?.0)
}

fn change(run: &Run, change: impl FnOnce(&mut Vec<Thread>)) -> Result<()> {
    let _lock = Lock::wait_for(&run.store.dir.join("threads.lock"))?;
    run.store.update(|Threads(all): &mut Threads| change(all))
}

fn message(author: &str, text: &str, source: &str) -> ThreadMessage {
    ThreadMessage {
        author: author.to_owned(),
        text: text.trim().to_owned(),
        written_at: clock::instant(),
        source: source.to_owned(),
    }
}

/// Fails unless there is a thread with this id.
pub fn check_known(run: &Run, id: u32) -> Result<()> {
    match all(run)?.len() {
        count if (1..=count).contains(&(id as usize)) => Ok(()),
        0 => Err(Problem::new(Code::NotFound, format!("`{}` has no threads.", run.name()))
            .hint("A comment on its code or its plan starts one.")),
        count => Err(Problem::new(Code::NotFound, format!("`{}` has no thread {id}.", run.name()))
            .hint(format!("Its threads are numbered from 1 to {count}."))),
    }
}

/// Starts a thread for each of a request's comments, or adds it to the one that it replies to.
///
/// A comment on code that names no version of it comes from a pull request, which has the thread.
pub fn add_comments(run: &Run, request: &Request, request_id: &str) -> Result<()> {
    let (comments, is_on_code): (Vec<&Comment>, _) = match request {
        Request::Comments { comments } => (comments.iter().collect(), false),
        Request::Changes { comments, .. } => (comments.iter().filter(|it| it.at.is_some()).collect(), true),
        _ => return Ok(()),
    };
    if comments.is_empty() {
        return Ok(());
    }
    change(run, |all| {
        if all.iter().flat_map(|thread| &thread.messages).any(|known| known.source == request_id) {
            return;
        }
        for comment in comments {
            let message = message(Thread::USER, &comment.text, request_id);
            if let Some(thread) = all.iter_mut().find(|thread| Some(thread.id) == comment.thread) {
                thread.messages.push(message);
                thread.is_resolved = false;
                continue;
            }
            let quote = comment.quote.clone().or_else(|| anchor::quote(run, comment));
            all.push(Thread {
                id: all.len() as u32 + 1,
                comment: Comment { quote, ..comment.clone() },
                is_on_code,
                messages: vec![message],
                is_resolved: false,
            });
        }
    })
}

/// Makes these a turn's answers, in place of any that it gave before.
pub fn set_answers(run: &Run, turn_id: &str, role: &str, answers: &[(u32, &str)]) -> Result<()> {
    change(run, |all| {
        for thread in all {
            thread.messages.retain(|known| known.source != turn_id);
            let own = answers.iter().filter(|(id, _)| *id == thread.id);
            thread.messages.extend(own.map(|(_, text)| message(role, text, turn_id)));
        }
    })
}

pub fn set_resolved(run: &Run, ids: &[u32], is_resolved: bool) -> Result<()> {
    ids.iter().try_for_each(|id| check_known(run, *id))?;
    change(run, |all| {
        for thread in all.iter_mut().filter(|thread| ids.contains(&thread.id)) {
            thread.is_resolved = is_resolved;
        }
    })
}
