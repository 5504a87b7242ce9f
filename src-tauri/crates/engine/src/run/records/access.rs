//! What a run's sandboxes have refused, and what the user has said to that.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tripdeck_sandbox::Grant;

/// Written by whoever runs its programs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Refused {
    /// Oldest first.
    pub all: Vec<Grant>,
    /// What the run last stopped for, and the turn that did, if it was one.
    pub asked: Vec<Grant>,
    pub asking_turn: Option<String>,
}

/// Written for the user, also while the run goes on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Granted {
    pub granted: BTreeSet<Grant>,
    pub denied: Vec<Denial>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Denial {
    pub grant: Grant,
    pub reason: String,
    pub turn: Option<String>,
}

impl Granted {
    pub fn denial_of(&self, grant: &Grant) -> Option<&Denial> {
        self.denied.iter().rfind(|denial| denial.grant == *grant)
    }
}

impl Denial {
    /// As an agent is told it.
    pub fn text(&self) -> String {
        format!("The user does not allow {}, so do without it: {}", self.grant, self.reason)
    }
}
