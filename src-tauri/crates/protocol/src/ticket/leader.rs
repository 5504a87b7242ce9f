//! Decides what comes next, and logs what the runner has observed.

use super::files::{Files, Record};
use super::step::{LEAD, StepBuilder};
use super::{TicketKind, cycles, planning, release};
use crate::{Documents, Facts, Next, Note, Question, Step, Turn};

/// What comes next, and the stage that it belongs to.
pub(super) struct Due {
    pub stage: &'static str,
    pub next: Next,
}

impl Due {
    pub fn at_cap(stage: &'static str, reason: String) -> Self {
        Self { stage, next: Next::AtLimit(Question::Direction, "ticket_cycles", reason) }
    }

    pub fn turn(stage: &'static str, turn: Turn) -> Self {
        Self { stage, next: Next::Turns(vec![turn]) }
    }

    /// The run stops at a report that cannot be read, since no reading of it would be safe.
    pub fn unclear(stage: &'static str, record: &Record) -> Option<Self> {
        let fault = record.verdict()?.err()?;
        Some(Self {
            stage,
            next: Next::Blocked(None, format!("{}: {fault}\nCorrect the file, then resume.", record.path)),
        })
    }
}

pub(super) fn due(files: &Files) -> Due {
    if files.facts.ticket.kind == TicketKind::Review {
        return cycles::pull_request_review(files);
    }
    planning::due(files).or_else(|| cycles::due(files)).unwrap_or_else(|| release::due(files))
}

pub(super) fn notes(documents: &Documents, facts: &Facts, notes: &[Note]) -> Step {
    let mut step = StepBuilder::new(documents, facts, LEAD);
    notes.iter().for_each(|note| step.event(&note.event, &note.target, &note.impact));
    step.finish("notes", "Log what the runner observed")
}
