//! What has happened since the user last looked.

use serde::{Deserialize, Serialize};
use specta::Type;
use tripdeck_protocol::OpenConcern;

use super::{Conflict, Evidence, Merged, Needs, Status, Task};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Report {
    pub version: u32,
    /// `None` for all time.
    pub since: Option<String>,
    /// Whether nothing has happened since the last look, so that this covers the time before that again.
    pub is_repeat: bool,
    /// Oldest first.
    pub landed: Vec<ReportedRun>,
    pub reverted: Vec<ReportedRun>,
    /// All that need the user now, however long they have.
    pub waiting: Vec<ReportedRun>,
    pub working: Vec<ReportedRun>,
    pub not_started: Vec<Task>,
    pub conflicts: Vec<Conflict>,
    /// Why the backlog or the notifier has stopped working, a sentence each.
    pub notes: Vec<String>,
    /// Of the turns in that time. `None` if no agent reported a cost.
    pub cost_usd: Option<f64>,
    pub cost_estimated: bool,
    /// Whether some turns reported no cost, so that the real one is higher.
    pub cost_partial: bool,
    pub by_kind: Vec<Figures>,
    /// By the agent that wrote the code.
    pub by_agent: Vec<Figures>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ReportedRun {
    pub name: String,
    pub kind: String,
    pub about: String,
    pub status: Status,
    pub needs: Option<Needs>,
    pub reason: Option<String>,
    pub evidence: Evidence,
    pub concerns: Vec<OpenConcern>,
    pub cost_usd: Option<f64>,
    /// Whether some turns reported no cost, so that the real one is higher.
    pub cost_partial: bool,
    pub merged: Option<Merged>,
    pub pull_request: Option<String>,
}

/// Of some runs that have come to rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Figures {
    pub name: String,
    pub runs: u32,
    pub landed: u32,
    pub disputed: u32,
    pub reverted: u32,
    /// What all of the runs took, divided by those that landed. `None` if none did.
    pub turns_each: Option<f64>,
    pub minutes_each: Option<f64>,
    pub usd_each: Option<f64>,
    /// Whether some turns reported no cost, so that the real one is higher.
    pub cost_partial: bool,
}

/// What came of one run, and what it took.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RunOutcome {
    pub name: String,
    /// As a task names it.
    pub kind: String,
    /// The agents that have written its code.
    pub builders: Vec<String>,
    pub fate: Fate,
    /// When it was merged, or else when it last changed.
    pub time: String,
    /// When each attempt with a cost began, and that cost.
    pub costs: Vec<(String, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Merged,
    /// Done, and not merged.
    Done,
    Unfinished,
    /// Reverted, or discarded without a merge.
    Dropped,
}
