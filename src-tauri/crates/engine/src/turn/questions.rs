//! The optional outputs that are the same in every protocol: questions, a builder's reason, and a test's screenshots.
//!
//! A turn that asks is set aside, and is repeated with the answers. It cannot ask twice.

use tripdeck_protocol::{Submission, Turn, dialogue, pattern};

use super::task::{Task, the_role};
use crate::checks::waived::is_failure_waived;
use crate::exec::{Flow, Halt};
use crate::run::records::{Asked, Checked};
use crate::run::{Needs, Run, Store};
use crate::storage::Storage;
use crate::sys::Result;

const QUESTIONS: &str = "questions.md";
const REPORT: &str = "report.md";
pub(super) const REASON: &str = "reason.md";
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
        let turn = if turn.access.keeps_changes() && turn.merges.is_none() {
            turn.may_write("reason", REASON)
        } else {
            turn
        };
        let duties = run.duties(&turn.task, &turn.role);
        if duties.may_ask && turn.merges.is_none() && !asked.answered.contains_key(&turn.id) {
            turn.may_write("questions", QUESTIONS)
        } else if duties.takes_screenshots {
            turn.may_write(SCREENSHOTS, SCREENSHOTS)
        } else {
            turn
        }
    };
    Ok(turns.into_iter().map(extend).collect())
}

/// The text of an optional output, unless it only says that there is none.
fn written<'a>(work: &'a Submission, file: &str) -> Option<&'a str> {
    let is_none = pattern!(r"(?i)^(?:none|n/a|no questions|not needed)\.?$");
    work.files.get(file).map(|text| text.trim()).filter(|text| !is_none.is_match(text))
}

/// Why a builder has changed what judges the code.
pub(super) fn reason(work: &Submission) -> Option<&str> {
    written(work, REASON)
}

/// Whether another turn like this one would be in vain: it has left a failure as it was, and either the checks fail
/// on that code, or a judge has heard its case once already.
fn is_stuck(Task { turns, turn, .. }: &Task, work: &Submission) -> Result<bool> {
    let Storage { run, worktrees, .. } = turns.storage;
    let leaves_failure = run.protocol().leaves_failure(turn, work) && work.files.contains_key(REPORT);
    if !leaves_failure || is_failure_waived(run)? {
        return Ok(false);
    }
    let worktree = worktrees.main_of(turn);
    let tree = worktree.survey()?.tree;
    let checks_fail = worktree.lane.store.get_or_default::<Checked>()?.last == Some((tree.clone(), false));
    let before = run
        .store
        .update(|asked: &mut Asked| asked.left_unchanged.replace((tree.clone(), turn.id.clone())))?;
    // Of several lanes, one may rightly have nothing to fix.
    let is_again =
        worktrees.all().len() == 1 && before.is_some_and(|(left, by)| left == tree && by != turn.id);
    Ok(checks_fail || is_again)
}

/// Stores a turn's questions, and says whether it has any. The report of a builder that is stuck is one.
pub(super) fn take(task: &Task, work: &Submission) -> Result<bool> {
    let turn = task.turn;
    let store = &task.turns.storage.run.store;
    let role = the_role(turn);
    let may_ask = turn.outputs.iter().any(|output| output.file == QUESTIONS);
    let text = match written(work, QUESTIONS) {
        Some(text) => format!("{role} asks:\n{text}"),
        None if may_ask && is_stuck(task, work)? => {
            let report = written(work, REPORT).unwrap_or_default();
            format!(
                "{role} has changed nothing after a failure, and says:\n{}",
                &report[..report.floor_char_boundary(3000)]
            )
        }
        None => return Ok(false),
    };
    store.update(|asked: &mut Asked| asked.open.insert(turn.id.clone(), text))?;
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
