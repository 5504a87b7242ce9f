//! A run's place in the merge queue.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub run: String,
    /// A later run of the same name is another one.
    pub started_at: String,
    /// Whether it has joined by itself. Otherwise the user has asked for this merge.
    pub is_automatic: bool,
    pub into: Option<String>,
    pub code_only: Option<bool>,
    pub squash: bool,
    /// What spoke against it when the user asked. Anything else that comes up later keeps it from merging.
    pub accepted: Vec<String>,
    pub times_sent_back: u32,
    pub stage: Stage,
    /// The code that the stage is about.
    pub code: String,
    /// What the user was last notified of.
    pub told: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Stage {
    #[default]
    Ready,
    /// It goes back to its builder as soon as there is room.
    Refused {
        reason: String,
        fault: Fault,
    },
    /// It is tried again when its run is done.
    SentBack {
        reason: String,
        fault: Fault,
    },
    /// It is tried again and again. With `base`, only once the base has left that commit.
    Waiting {
        reason: String,
        base: Option<String>,
    },
    /// It has a pull request. `is_settled` once its CI has ended, so that only people can move it on.
    Proposed {
        reason: String,
        since: String,
        is_settled: bool,
    },
    /// It is sound, but only the user can merge it.
    Declined {
        reason: String,
    },
    Failed {
        reason: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// The paths that conflict, where those are known.
    Conflict(Vec<String>),
    /// The checks fail on the merged tree.
    Checks,
    /// The ids of the failed checks on its pull request.
    Ci(Vec<String>),
    /// The project's checks are no longer those that it has passed.
    OldChecks,
}
