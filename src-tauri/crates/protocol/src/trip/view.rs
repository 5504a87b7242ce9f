//! A trip as the front ends show it: plain data, read from its documents.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Event, StepView};

/// The fields of a trip that `show --json` and `list --json` promise.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TripSummary {
    pub phase: Option<String>,
    /// Without the phase prefix.
    pub step: Option<String>,
    pub iteration: Option<u32>,
    pub instruction: Option<String>,
    pub updated_at: Option<String>,
    pub directions: Vec<u32>,
    pub models: Vec<u32>,
    pub designs: Vec<u32>,
    pub events: u32,
}

/// Everything that a trip's documents say. Paths are relative to the trip's folder.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct TripView {
    /// From Draft to Done, for the current plan.
    pub steps: Vec<StepView>,
    /// Directions, then models, then designs, each in ascending version.
    pub artifacts: Vec<ArtifactView>,
    /// Plan reviews by round, then code reviews by number.
    pub reviews: Vec<ReviewView>,
    pub responses: Vec<ResponseView>,
    pub rollbacks: Vec<RollbackView>,
    /// Reports, check results, test reports, follow-up requests and any other document.
    pub reports: Vec<ReportView>,
    /// The Plan Amendments section of `plan.md`, as Markdown.
    pub amendments: String,
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct ArtifactView {
    pub path: String,
    /// As in `model-v2`.
    pub name: String,
    /// `direction`, `model` or `design`.
    pub kind: String,
    pub version: u32,
    /// A role in lower case. A moderated version's author is its moderator.
    pub author: Option<String>,
    pub status: Option<String>,
    pub reviewed_by: Option<String>,
    /// Why this version exists, as in `Revised after round 1`.
    pub origin: Option<String>,
    /// Markdown, without the title and the fields.
    pub body: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct ReviewView {
    pub path: String,
    /// A role in lower case, or `person`.
    pub reviewer: String,
    /// The planning round; `None` for a code review.
    pub round: Option<u32>,
    /// A code review's number.
    pub number: Option<u32>,
    /// Whether a code review saw the code as it is now.
    pub current: Option<bool>,
    pub sections: Vec<ReviewSection>,
    pub coherence: Option<String>,
    pub body: String,
}

/// What a review says about one thing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ReviewSection {
    /// An artifact's name, or `code`.
    pub about: String,
    /// `None` where the text does not say, or says two things.
    pub decision: Option<Decision>,
    pub concerns: Vec<Concern>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// A bare approval. A person or another tool may give one; an agent's is sent back.
    Approve,
    ApproveWithObservations,
    ApproveWithMinorSuggestions,
    RequestRevision,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Concern {
    pub concern: String,
    pub proposal: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct ResponseView {
    pub path: String,
    pub author: String,
    pub reviewer: String,
    pub round: u32,
    /// The artifact that the request was about.
    pub about: Option<String>,
    pub answer: Option<Answer>,
    pub body: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Accept,
    Escalate,
    /// Only in answer to a person, whose request may not concern this artifact.
    NoChange,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct RollbackView {
    pub path: String,
    pub number: u32,
    /// A role, which counts as a supporter, or `person`.
    pub proposer: String,
    /// `proposed`, `approved`, `rejected` or `superseded`.
    pub status: String,
    pub body: String,
    pub votes: Vec<VoteView>,
    /// How many of the three agents support it, an agent proposer included. Two carry it.
    pub support: u32,
    /// Whether the user's vote decides it, whatever the agents say.
    pub user_decides: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct VoteView {
    pub path: String,
    pub voter: String,
    pub support: Option<bool>,
    /// The reasons, as Markdown.
    pub body: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct ReportView {
    pub path: String,
    /// `implement`, `prepare`, `discover`, `checks`, `test`, `request`, `followup`, `note` or `other`.
    pub kind: String,
    pub title: String,
    pub author: Option<String>,
    pub iteration: Option<u32>,
    /// For checks and tests: `Pass`, `Fail`, `Skipped` or `Fix scenarios`.
    pub result: Option<String>,
    /// For checks and tests: whether they saw the code as it is now.
    pub current: Option<bool>,
    /// For tests: whether Tripdeck ran them too, in a sentence.
    pub evidence: Option<String>,
    pub body: String,
}
