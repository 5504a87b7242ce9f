//! `state.json`: how the last runner left a run.

use serde::{Deserialize, Serialize};
use tripdeck_git::CommitId;
use tripdeck_protocol::Question;

use crate::sys::clock;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Running,
    Done,
    Idle,
    Waiting,
    Paused,
    Blocked,
    Stopped,
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Needs {
    Plan,
    Vote,
    HumanCheck,
    Direction,
    Cap,
    Release,
    Policy,
    Claim,
    Resume,
    Answers,
    Base,
    Evidence,
    Access,
    Approval,
    Merge,
    Update,
    Comments,
}

impl From<Question> for Needs {
    fn from(question: Question) -> Self {
        match question {
            Question::Plan => Self::Plan,
            Question::Vote => Self::Vote,
            Question::HumanCheck => Self::HumanCheck,
            Question::Direction => Self::Direction,
            Question::Cap => Self::Cap,
            Question::Release => Self::Release,
            Question::Approval | Question::LastApproval => Self::Approval,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct State {
    pub status: Status,
    pub reason: Option<String>,
    pub needs: Option<Needs>,
    /// The ways on that the runner saw. They are only advice, so one that a reader does not know is passed over.
    #[serde(default)]
    pub suggestions: Vec<serde_json::Value>,
    pub pid: Option<u32>,
    pub cost_usd: Option<f64>,
    pub cost_estimated: bool,
    #[serde(default)]
    pub cost_partial: bool,
    pub updated_at: String,
    /// The branch's commit when the runner left.
    pub head: Option<CommitId>,
    /// What its approvals were then about.
    #[serde(default)]
    pub review_id: Option<String>,
    /// What it had then built, if anything.
    #[serde(default)]
    pub built: Option<Built>,
}

/// A run's change in brief. It is stored so that a list of runs need not read their diffs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Built {
    pub subject: String,
    pub description: String,
    pub files: u32,
    pub additions: u32,
    pub deletions: u32,
}

impl State {
    pub fn running() -> Self {
        Self {
            status: Status::Running,
            reason: None,
            needs: None,
            suggestions: Vec::new(),
            pid: None,
            cost_usd: None,
            cost_estimated: false,
            cost_partial: false,
            updated_at: clock::instant(),
            head: None,
            review_id: None,
            built: None,
        }
    }

    /// The same run, as it stands from now on with no runner.
    pub fn changed_to(self, status: Status, needs: Option<Needs>, reason: Option<String>) -> Self {
        Self {
            status,
            needs,
            reason,
            suggestions: Vec::new(),
            pid: None,
            updated_at: clock::instant(),
            ..self
        }
    }
}
