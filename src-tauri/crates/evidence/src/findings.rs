//! What a judge finds. Runs store these, so a new field needs a default.

use serde::{Deserialize, Serialize};

/// From the least to the most trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Disputed,
    Unchecked,
    Checked,
    Proved,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Disputed => "disputed",
            Self::Unchecked => "unchecked",
            Self::Checked => "checked",
            Self::Proved => "proved",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// `None` while only the disputes are known.
    pub verdict: Option<Verdict>,
    /// Whether a test or a check fails on the base's code, whatever the verdict is.
    pub bites: bool,
    /// What the verdict rests on, a sentence each.
    pub grounds: Vec<String>,
    pub disputes: Vec<Dispute>,
    /// The added lines that switch off a lint or type error, as `path:line: text`.
    pub suppressions: Vec<String>,
}

/// Something that only the user can accept.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Dispute {
    /// It changes with the contents that are in dispute, so an approval holds for those alone.
    pub key: String,
    pub text: String,
    pub files: Vec<String>,
    /// The base's tests that fail or no longer run, as far as the runner names them.
    pub tests: Vec<String>,
    pub changes: Vec<Excerpt>,
    /// The end of what the check printed.
    pub output: String,
}

/// Some lines of the base's, and those that replace them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub path: String,
    /// In the new file.
    pub line: u32,
    pub old: String,
    pub new: String,
}

impl Dispute {
    /// Its sentence, and the changed lines as in a diff.
    pub fn in_full(&self) -> String {
        let mut lines = vec![self.text.clone()];
        for Excerpt { path, line, old, new } in &self.changes {
            lines.push(format!("  {path}:{line}"));
            lines.extend(old.lines().map(|line| format!("  - {line}")));
            lines.extend(new.lines().map(|line| format!("  + {line}")));
        }
        lines.join("\n")
    }
}
