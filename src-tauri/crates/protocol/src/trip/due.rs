//! What the documents say is due, before the leader has brought `plan.md` in step with it.

use super::coding::Coding;
use super::plan::Position;
use super::planning::Planning;
use super::rollback::Rollback;
use crate::{Documents, Facts, Next};

/// How far the current plan has come, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Draft,
    Review,
    Respond,
    Moderate,
    /// The agents have agreed, and a person is asked.
    Approval,
    Build,
    CodeReview,
    Test,
    Done,
}

pub(super) struct Due {
    pub stage: Stage,
    /// `None` leaves the trip where it is.
    pub position: Option<Position>,
    pub next: Next,
}

impl Due {
    pub fn at(stage: Stage, position: Position, next: Next) -> Self {
        Self { stage, position: Some(position), next }
    }

    pub fn in_place(stage: Stage, next: Next) -> Self {
        Self { stage, position: None, next }
    }

    pub fn unclear(stage: Stage, path: &str, what: &str) -> Self {
        let reason = format!("{path} does not clearly state {what}. Correct the file, then resume.");
        Self::in_place(stage, Next::Blocked(None, reason))
    }
}

/// A trip, read from its documents.
pub(super) struct State<'a> {
    pub planning: Planning<'a>,
    pub rollbacks: Vec<Rollback>,
    pub coding: Coding<'a>,
    pub due: Due,
}

impl<'a> State<'a> {
    pub fn read(documents: &'a Documents, facts: &'a Facts) -> Self {
        let rollbacks = Rollback::all(documents);
        let plan = Rollback::plan_after(&rollbacks);
        let coding = Coding::read(documents, facts, plan);
        let mut planning = Planning::new(documents, facts, &rollbacks, coding.iteration());
        let due = match planning.replay(plan, coding.has_begun()) {
            Err(due) => *due,
            Ok(()) => {
                let due = coding.due(&planning, &rollbacks);
                match super::rollback::due(documents, facts, &rollbacks, &planning, &coding) {
                    Some(vote) => Due::in_place(due.stage, vote),
                    None => due,
                }
            }
        };
        Self { planning, rollbacks, coding, due }
    }

    /// The iteration that the due work belongs to.
    pub fn iteration(&self) -> u32 {
        match &self.due.next {
            Next::Turns(turns) => turns.iter().map(|turn| turn.iteration).max().unwrap_or_default(),
            _ => self.coding.iteration(),
        }
    }
}
