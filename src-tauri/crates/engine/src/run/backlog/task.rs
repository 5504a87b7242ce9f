//! A task, which becomes a run of the same name.

use serde::{Deserialize, Serialize};

use crate::config::Choices;
use crate::run::RunName;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub name: RunName,
    pub text: String,
    pub kind: String,
    pub after: Vec<String>,
    /// Whether it joins the merge queue by itself.
    pub merge: bool,
    pub choices: Choices,
    /// The address of the issue that it comes from.
    pub issue: Option<String>,
    pub hold: Option<Hold>,
    pub added_at: String,
    /// Its text as the list had it that it comes from.
    pub listed_as: Option<String>,
    /// Written before its run is made. An older run of this name is not the task's.
    pub started_at: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hold {
    User,
    /// An agent has proposed it, and the user has yet to accept it.
    Proposed,
}
