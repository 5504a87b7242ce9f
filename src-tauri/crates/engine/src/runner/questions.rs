//! The optional outputs that are the same in every protocol: a planning turn's questions, and a test's screenshots.
//!
//! A turn that asks is set aside, and is repeated with the answers. It cannot ask twice.

use tripdeck_protocol::text::capitalize;
use tripdeck_protocol::{Submission, Turn, dialogue};

use super::{Flow, Halt, Runner};
use crate::store::Asked;
use crate::{Kind, Needs, Result};

const QUESTIONS: &str = "questions.md";
pub(super) const SCREENSHOTS: &str = "screenshots";

impl Runner {
    /// The turns with those outputs, unless one of them waits for its answers.
    pub(super) fn with_extras(&self, turns: &[Turn]) -> Flow<Vec<Turn>> {
        let asked = self.run.store.update(|asked: &mut Asked| {
            asked.open.retain(|id, _| turns.iter().any(|turn| turn.id == *id));
            asked.clone()
        })?;
        if !asked.open.is_empty() {
            return Err(Halt::Waiting(Needs::Answers, asked.questions()));
        }
        let extend = |turn: Turn| match (self.kind(), turn.task.as_str()) {
            (_, "draft" | "lead" | "plan")
                if turn.merges.is_none() && !asked.answered.contains_key(&turn.id) =>
            {
                turn.may_write("questions", QUESTIONS)
            }
            (Kind::Trip, "test") | (Kind::Loop, "evaluate") => turn.may_write(SCREENSHOTS, SCREENSHOTS),
            _ => turn,
        };
        Ok(turns.iter().cloned().map(extend).collect())
    }

    /// Stores a turn's questions, and says whether it has any.
    pub(super) fn take_questions(&self, turn: &Turn, work: &Submission) -> Result<bool> {
        let is_none = |text: &str| {
            ["none", "n/a", "no questions"]
                .contains(&text.trim().trim_end_matches('.').to_lowercase().as_str())
        };
        let Some(text) = work.files.get(QUESTIONS).filter(|text| !is_none(text)) else { return Ok(false) };
        let (role, store) = (capitalize(&turn.role), &self.run.store);
        store.update(|asked: &mut Asked| {
            asked.open.insert(turn.id.clone(), format!("The {role} asks:\n{}", text.trim()))
        })?;
        store.note(
            "questions-asked",
            &turn.id,
            format!("The {role} has questions for the person"),
            "Put the team's questions to the person",
        )?;
        Ok(true)
    }

    pub(super) fn close_questions(&self, questions: &str, answers: &str) -> Result<()> {
        self.run.store.update(|asked: &mut Asked| {
            let ids = std::mem::take(&mut asked.open).into_keys();
            asked.answered.extend(ids.map(|id| (id, dialogue(questions, answers))));
        })
    }

    /// All that the person has answered, which every later turn is told.
    pub(super) fn answers(&self) -> Result<Option<String>> {
        let answered: indexmap::IndexSet<String> =
            self.run.store.get_or_default::<Asked>()?.answered.into_values().collect();
        Ok(answered.into_iter().reduce(|all, one| format!("{all}\n\n{one}")))
    }
}
