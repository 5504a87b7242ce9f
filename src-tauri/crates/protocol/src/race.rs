//! Turns that build the same thing apart, and what the checks show of each one's code.

use serde::{Deserialize, Serialize};
use specta::Type;

/// A finished turn whose code is kept apart from the run's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub role: String,
    pub turn: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Standing {
    pub role: String,
    /// How each of the checks and of the team's rules that it fails does so.
    pub failures: Vec<String>,
    /// Its evidence, if it passes the checks.
    pub verdict: Option<String>,
    /// What that rests on, and what is in dispute.
    pub grounds: Vec<String>,
    pub files: u32,
    pub additions: u32,
    pub deletions: u32,
    /// One for each other entry that has new tests and passes them itself.
    pub tested_by: Vec<CrossTest>,
}

/// One entry's code under another's tests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct CrossTest {
    /// Whose tests they are.
    pub role: String,
    pub failure: Option<String>,
}
