//! What the checks have shown of a run's code. `docs/evidence.md` has the rules.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// A test or a check fails on the base's code and passes now.
    Proved,
    /// The checks see the change.
    Checked,
    /// No check sees the change, or there is none.
    Unchecked,
    /// It passes only because it changed what judges it, or it changed the rules.
    Disputed,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Checked => "checked",
            Self::Unchecked => "unchecked",
            Self::Disputed => "disputed",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Evidence {
    /// `None` until the code as it is has passed its checks and was judged.
    pub verdict: Option<Verdict>,
    /// What the verdict rests on, a sentence each.
    pub grounds: Vec<String>,
    pub checks: Vec<CheckSummary>,
    pub disputes: Vec<Dispute>,
    /// What the builders have said for the changes that are in dispute.
    pub reasons: Vec<String>,
    /// The added lines that switch off a lint or type error, as `path:line: text`.
    pub suppressions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct CheckSummary {
    pub name: String,
    pub result: CheckEnding,
    /// `None` if its runner does not count them.
    pub tests_passed: Option<u32>,
    pub tests_skipped: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum CheckEnding {
    Passed,
    /// It passed, but has also failed on code that it then passed on.
    Flaky,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Dispute {
    pub text: String,
    pub files: Vec<String>,
    /// The base's tests that fail or no longer run, as far as their runner names them.
    pub tests: Vec<String>,
    pub changes: Vec<Excerpt>,
    /// The end of what the check printed.
    pub output: String,
    /// Whether the user has approved it.
    pub accepted: bool,
}

/// Some lines of the base's, and those that replace them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Excerpt {
    pub path: String,
    /// In the new file.
    pub line: u32,
    pub old: String,
    pub new: String,
}
