//! A turn: what an agent is asked for, what it may do, and what it hands in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) const SUMMARY: &str = "summary.txt";

/// One task for one role, in a fresh context.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Stable across crashes, and unique within the run.
    pub id: String,
    pub role: String,
    pub task: String,
    pub title: String,
    pub round: u32,
    pub iteration: u32,
    /// The one repository that it works in. With `None` it has all of the run's.
    pub repo: Option<String>,
    pub place: Place,
    pub access: Access,
    /// Whether the role may run commands.
    pub commands: bool,
    /// A commit that is merged into the turn's folder first, conflicts and all, and into its commit.
    pub merges: Option<String>,
    /// An earlier turn that worked [`Place::Apart`]. Its code and its outputs are this turn's first attempt.
    #[serde(default)]
    pub adopts: Option<String>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    /// Values for the task's prompt, which also say how to publish its outputs.
    pub brief: BTreeMap<String, String>,
}

/// Where a turn works.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    Worktree,
    /// A checkout of its own, because another turn writes to the worktree.
    Scratch,
    /// A checkout of its own, whose code is kept apart from the run's.
    Apart,
    /// A folder with no code in it.
    Empty,
}

/// What a turn may do to the code, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Read,
    /// It runs the product. New files are dropped afterwards; tracked ones must stay as they are.
    Run,
    /// A change to more than one file is undone, without rejecting the turn.
    WriteOneFile,
    Write,
}

impl Access {
    pub fn keeps_changes(self) -> bool {
        matches!(self, Self::Write | Self::WriteOneFile)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    Document {
        kind: String,
        path: String,
    },
    /// The code's diff against the run's base.
    Changes,
    /// The code's diff against an earlier tree.
    ChangesSince {
        tree: String,
    },
    /// The diff of a turn that worked apart.
    Entry(crate::Entrant),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub kind: String,
    /// Its name in the outbox.
    pub file: String,
    pub required: bool,
    pub about: Vec<String>,
    /// Where it is published; `None` if that is only known then, or if it is not published.
    pub target: Option<String>,
}

/// What an attempt left behind.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    /// The outbox's files that are not blank, by name.
    pub files: BTreeMap<String, String>,
    /// The names of the files in a folder output.
    pub attachments: Vec<String>,
    /// The paths in the code that it changed.
    pub changed: Vec<String>,
    /// Whether its changes went past [`Access::WriteOneFile`] and were undone.
    pub undone: bool,
}

impl Turn {
    /// A turn that reads the worktree and may run commands.
    pub(crate) fn plain(id: String, role: &str, task: &str, title: String) -> Self {
        Self {
            id,
            role: role.to_owned(),
            task: task.to_owned(),
            title,
            round: 1,
            iteration: 0,
            repo: None,
            place: Place::Worktree,
            access: Access::Read,
            commands: true,
            merges: None,
            adopts: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            brief: BTreeMap::new(),
        }
    }

    pub(crate) fn reading(mut self, kind: &str, paths: impl IntoIterator<Item = String>) -> Self {
        for path in paths {
            let input = Input::Document { kind: kind.to_owned(), path };
            if !self.inputs.contains(&input) {
                self.inputs.push(input);
            }
        }
        self
    }

    pub(crate) fn writing(self, kind: &str, target: String, about: Vec<String>) -> Self {
        let file = format!("{kind}.md");
        self.with_output(Output { kind: kind.to_owned(), file, required: true, about, target: Some(target) })
    }

    pub(crate) fn with_changes(mut self) -> Self {
        self.inputs.push(Input::Changes);
        self
    }

    pub(crate) fn with_output(mut self, output: Output) -> Self {
        self.outputs.push(output);
        self
    }

    /// Adds an output that is optional, and is not published.
    pub fn may_write(self, kind: &str, file: &str) -> Self {
        let kind = kind.to_owned();
        let file = file.to_owned();
        self.with_output(Output { kind, file, required: false, about: Vec::new(), target: None })
    }

    /// Adds an output that is required, and is not published.
    pub fn must_write(self, kind: &str, file: String, about: String) -> Self {
        let kind = kind.to_owned();
        self.with_output(Output { kind, file, required: true, about: vec![about], target: None })
    }

    pub(crate) fn told(mut self, key: &str, value: impl ToString) -> Self {
        self.brief.insert(key.to_owned(), value.to_string());
        self
    }

    pub(crate) fn fact(&self, key: &str) -> Option<&str> {
        self.brief.get(key).map(String::as_str)
    }

    /// Places the turn in the run, and adds the output that every turn has.
    pub(crate) fn during(self, round: u32, iteration: u32) -> Self {
        Self { round: round.max(1), iteration, ..self }.may_write("summary", SUMMARY)
    }
}

impl Submission {
    /// The text of the output of this kind; empty if it was not written.
    pub(crate) fn text(&self, kind: &str) -> &str {
        self.files.get(&format!("{kind}.md")).map_or("", String::as_str)
    }

    /// What the agent says of its work, for its commit.
    pub fn summary(&self) -> Option<&str> {
        self.files.get(SUMMARY).map(String::as_str)
    }

    /// The agent's own sentence for its commit, if it is one.
    pub(crate) fn sentence(&self) -> Option<String> {
        crate::text::commit_sentence(self.files.get(SUMMARY)?)
    }

    /// Feedback on each required file that is missing.
    pub(crate) fn missing(&self, turn: &Turn) -> Vec<String> {
        let absent = |output: &&Output| {
            output.required && !output.is_folder() && !self.files.contains_key(&output.file)
        };
        let feedback = |output: &Output| format!("The required output {} is missing or blank.", output.file);
        turn.outputs.iter().filter(absent).map(feedback).collect()
    }
}

impl Output {
    /// Whether it is a folder for files of any type, and not one text.
    pub fn is_folder(&self) -> bool {
        !self.file.contains('.')
    }
}
