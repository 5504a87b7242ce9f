//! What a plugin would have said of past commits, and rules that are made from comments.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Replay {
    /// How many commits the plugin has seen.
    pub commits: u32,
    /// How many of those it has something against.
    pub commits_with_hits: u32,
    pub hits: u32,
    /// Newest first, with the first 1,000 hits.
    pub listed: Vec<ReplayedCommit>,
    /// What the plugin reads in a run, and could not be given here.
    pub note: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ReplayedCommit {
    pub commit: String,
    pub subject: String,
    pub hits: Vec<Hit>,
}

/// A finding, or a role policy's objection to one path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Hit {
    pub kind: HitKind,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The start of that line, with what looks like a secret masked.
    pub text: Option<String>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum HitKind {
    Error,
    Warning,
    Ask,
    Deny,
}

/// An agent's answer to a comment that should become a rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleDraft {
    /// The rule in TOML, which loads and catches the change. If `is_rule` is false, why no rule can say this.
    pub text: String,
    pub is_rule: bool,
    pub cost_usd: Option<f64>,
}

/// What the user sees of a rule before they agree to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleTrial {
    /// Where it catches what the comment is about. Only a rule that the user wrote may catch nothing.
    pub caught: Vec<Hit>,
    pub replay: Replay,
    /// What agreeing does, in a sentence each.
    pub effects: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AddedRule {
    /// The repository's files that colleagues and CI need, from its root.
    pub to_commit: Vec<String>,
    /// Those of them that git ignores.
    pub ignored: Vec<String>,
}
