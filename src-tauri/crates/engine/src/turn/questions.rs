//! The optional outputs that are the same in every protocol: a planning turn's questions, and a test's screenshots.
//!
//! A turn that asks is set aside, and is repeated with the answers. It cannot ask twice.

use tripdeck_protocol::{Submission, Turn, dialogue};

use super::task::the_role;
use crate::exec::{Flow, Halt};
use crate::run::records::Asked;
use crate::run::{Needs, Run, Store};
use crate::sys::Result;

const QUESTIONS: &str = "questions.md";
pub(super) const SCREENSHOTS: &str = "screenshots";

/// The turns with those outputs, unless one of them waits for its answers.
pub fn with_optional_outputs(run: &Run, turns: Vec<Turn>) -> Flow<Vec<Turn>> {
    let asked = run.store.update(|asked: &mut Asked| {
        asked.open.retain(|id, _| turns.iter().any(|turn| turn.id == *id));
        asked.clone()
    })?;
    if !asked.open.is_empty() {
        return Err(Halt::waiting(Needs::Answers, asked.questions()));
    }
    let extend = |turn: Turn| {
        let task = turn.task.as_str();
        if run.kind.asking_tasks.contains(&task)
            && turn.merges.is_none()
            && !asked.answered.contains_key(&turn.id)
        {
            turn.may_write("questions", QUESTIONS)
        } else if run.kind.screenshot_tasks.contains(&task) {
            turn.may_write(SCREENSHOTS, SCREENSHOTS)
        } else {
            turn
        }
    };
    Ok(turns.into_iter().map(extend).collect())
}

/// Stores a turn's questions, and says whether it has any.
pub(super) fn take(store: &Store, turn: &Turn, work: &Submission) -> Result<bool> {
    let is_none = |text: &str| {
        ["none", "n/a", "no questions"].contains(&text.trim().trim_end_matches('.').to_lowercase().as_str())
    };
    let Some(text) = work.files.get(QUESTIONS).filter(|text| !is_none(text)) else { return Ok(false) };
    let role = the_role(turn);
    store.update(|asked: &mut Asked| {
        asked.open.insert(turn.id.clone(), format!("{role} asks:\n{}", text.trim()))
    })?;
    store.note(
        "questions-asked",
        &turn.id,
        format!("{role} has questions for the user"),
        "Put the team's questions to the user",
    )?;
    Ok(true)
}

pub fn close(store: &Store, questions: &str, answers: &str) -> Result<()> {
    store.update(|asked: &mut Asked| {
        let ids = std::mem::take(&mut asked.open).into_keys();
        asked.answered.extend(ids.map(|id| (id, dialogue(questions, answers))));
    })
}

/// All that the user has answered, which every later turn is told.
pub(super) fn answers(store: &Store) -> Result<Option<String>> {
    let answered: indexmap::IndexSet<String> =
        store.get_or_default::<Asked>()?.answered.into_values().collect();
    Ok(answered.into_iter().reduce(|all, one| format!("{all}\n\n{one}")))
}
