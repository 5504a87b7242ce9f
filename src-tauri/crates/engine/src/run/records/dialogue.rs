//! What the user was told and asked, and what they have answered and seen.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tripdeck_git::TreeId;
use tripdeck_protocol::Note;

use crate::run::LaneId;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes(pub Vec<Note>);

/// What turns have asked, by their ids.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub open: BTreeMap<String, String>,
    /// The questions with their answers.
    pub answered: BTreeMap<String, String>,
    /// The code that a builder last left as it was, although it was to fix it, and the id of that turn.
    #[serde(default)]
    pub left_unchanged: Option<(TreeId, String)>,
}

impl Asked {
    /// The open ones, as one text.
    pub fn questions(&self) -> String {
        self.open.values().map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }
}

/// By the key of a question: `None` allows it, and a text is the reason for a refusal.
pub type Answers = BTreeMap<String, Option<String>>;

/// What plugins have found and asked, and what the user has answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Decisions {
    pub findings: Vec<RunFinding>,
    /// The open questions, each under the key that its answer will have.
    pub questions: BTreeMap<String, PolicyQuestion>,
    pub answers: Answers,
    /// The tree with a change that is held back.
    pub held: BTreeMap<LaneId, TreeId>,
    /// The junk that has been sent back once, each under the key that an answer about it will have.
    #[serde(default)]
    pub sent_back: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunFinding {
    /// What a waiver of it is bound to, after its lane's prefix. It may be empty until plugins look again.
    #[serde(default)]
    pub id: String,
    /// Whether a role policy has denied the change, which it judges only once.
    #[serde(default)]
    pub is_denial: bool,
    pub finding: PluginFinding,
    pub turn: String,
    pub role: String,
    pub document: bool,
    pub quote: Option<String>,
    pub open: bool,
    pub found_at: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PluginFinding {
    pub plugin: String,
    pub severity: Severity,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    pub fix: Option<String>,
}

impl PluginFinding {
    /// A role policy's objection shows on each file that it is about.
    pub fn on_each(plugin: &str, severity: Severity, reason: &str, paths: &[String]) -> Vec<Self> {
        let finding = |file| Self {
            plugin: plugin.to_owned(),
            severity,
            file,
            line: None,
            message: reason.to_owned(),
            fix: None,
        };
        if paths.is_empty() {
            vec![finding(None)]
        } else {
            paths.iter().cloned().map(Some).map(finding).collect()
        }
    }
}

/// `file:line: message fix`, as compilers write it.
impl std::fmt::Display for PluginFinding {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, _) => {}
        }
        out.write_str(&self.message)?;
        self.fix.iter().try_for_each(|fix| write!(out, " {fix}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyQuestion {
    pub plugin: String,
    pub subject: String,
    pub reason: String,
    pub paths: Vec<String>,
}

/// How much of the code the user has looked at.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    /// A commit or a tree for each lane, with commas between them.
    pub commit: Option<String>,
    /// Each path with the id of the content that was seen.
    pub files: BTreeMap<String, String>,
}
