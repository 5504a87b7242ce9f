//! What the front ends are shown of every protocol alike.

use serde::{Deserialize, Serialize};
use specta::Type;

/// Stands for Tripdeck itself where a role would be named. The documents of trips and tickets call it the lead.
pub const TRIPDECK: &str = "tripdeck";

pub(crate) fn tripdeck_for_lead(author: &str) -> String {
    if author.eq_ignore_ascii_case("lead") { TRIPDECK } else { author }.to_owned()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct StepView {
    pub label: String,
    pub state: StepState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum StepState {
    Done,
    Current,
    /// Passed without being needed, as moderation is when nobody escalates.
    Skipped,
    Pending,
}

impl StepView {
    /// Steps that are taken in order, of which the one at `current` is under way.
    pub(crate) fn in_order(labels: &[&str], current: usize) -> Vec<Self> {
        let step = |(index, label): (usize, &&str)| Self {
            label: (*label).to_owned(),
            state: match index.cmp(&current) {
                std::cmp::Ordering::Less => StepState::Done,
                std::cmp::Ordering::Equal => StepState::Current,
                std::cmp::Ordering::Greater => StepState::Pending,
            },
        };
        labels.iter().enumerate().map(step).collect()
    }
}

/// One row of a run's log. A loop's rows have the iteration as their target, and may have no time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Event {
    pub timestamp: String,
    pub agent: String,
    pub event: String,
    pub target: String,
    pub impact: String,
}

/// Something that is wrong with a run's documents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Finding {
    /// An error breaks a rule. Anything else is a warning.
    pub error: bool,
    pub file: String,
    pub message: String,
}

/// A document as a plugin is shown it.
#[derive(Debug, Clone, PartialEq)]
pub struct Published {
    /// The kind of the output that it was.
    pub kind: String,
    pub path: String,
    pub text: String,
}
