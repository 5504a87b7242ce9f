//! A loop as the front ends show it: plain data, read from its mailbox.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Event, StepView};

/// The fields of a loop that `show --json` and `list --json` promise.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct LoopSummary {
    pub iteration: Option<u32>,
    pub max_iterations: Option<u32>,
    /// As STATE.md has it.
    pub status: Option<String>,
    /// The word on VERDICT.md's first line: `SHIP`, `ITERATE`, `NEEDS_HUMAN` or `BLOCKED`.
    pub verdict: Option<String>,
    /// `design`, or `local:` and paths.
    pub scope: Option<String>,
    pub commits: Vec<String>,
    pub schema: Option<u32>,
    pub mission: Option<String>,
}

/// Everything that a mailbox says. Texts are Markdown.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct LoopView {
    /// Where the current iteration stands.
    pub steps: Vec<StepView>,
    pub goal: String,
    /// Oldest first. Of another tool's iterations only the last has texts.
    pub iterations: Vec<IterationView>,
    /// Every criterion that a verdict has named, in order of first mention.
    pub criteria: Vec<String>,
    /// Whether the last two verdicts fail the same criteria.
    pub plateau: bool,
    /// The steps that the person is asked to take, while the verdict is NEEDS_HUMAN.
    pub human_check: Option<String>,
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct IterationView {
    pub number: u32,
    /// Whether it was a scoped repair, which has no plan or report of its own.
    pub repair: bool,
    /// What the Lead's line in the log says.
    pub summary: Option<String>,
    pub plan: Option<String>,
    pub report: Option<String>,
    /// The results of `[checks]`, and whether all passed.
    pub checks: Option<String>,
    pub checks_passed: Option<bool>,
    /// Whether they ran on the code as it is now.
    pub checks_current: Option<bool>,
    /// `SHIP`, `ITERATE`, `NEEDS_HUMAN` or `BLOCKED`; `None` until it is evaluated.
    pub verdict: Option<String>,
    pub scope: Option<String>,
    /// The verdict's text below its first line.
    pub evaluation: Option<String>,
    /// Whether the verdict saw the code as it is now.
    pub current: Option<bool>,
    pub criteria: Vec<Criterion>,
    /// What the person said during or after it.
    pub remarks: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Criterion {
    pub name: String,
    pub passed: bool,
    /// What the Evaluator says it saw.
    pub seen: Option<String>,
}
