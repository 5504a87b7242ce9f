//! What is read from a forge, in the same form for each.

use serde::Deserialize;
use tripdeck_git::{CommitId, Objects};

pub struct Issue {
    pub url: String,
    pub title: String,
    pub body: String,
    pub comments: Vec<Comment>,
}

pub struct ListedIssue {
    pub number: u32,
    pub title: String,
    pub url: String,
    /// Only the project's members may read it, although anybody may see a pull request.
    pub is_confidential: bool,
}

pub struct Comment {
    pub author: String,
    pub body: String,
    pub url: String,
}

impl Comment {
    pub(super) fn new(author: Option<String>, body: String, url: String) -> Self {
        let author = author.filter(|name| !name.is_empty()).unwrap_or_else(|| "a deleted account".to_owned());
        Self { author, body, url }
    }
}

/// A review thread that is not resolved.
pub struct Thread {
    /// `None` if it is about the change as a whole.
    pub path: Option<String>,
    /// The first and the last. `None` for a whole file, for removed lines, and for lines that have changed since.
    pub lines: Option<(u32, u32)>,
    pub comments: Vec<Comment>,
    /// How many comments it has, which may be more than were read.
    pub length: usize,
}

/// It has only the fields that the method which returns it names.
#[derive(Debug, Clone, Default)]
pub struct PullRequest {
    pub number: u32,
    pub url: String,
    pub title: String,
    pub body: String,
    pub base: String,
    pub branch: String,
    /// Empty until the forge has worked it out.
    pub head: String,
    pub state: State,
    /// False until the forge has worked it out.
    pub conflicts: bool,
    pub merge_commit: Option<String>,
    /// The forge's own name for the fork that it comes from, if it comes from one.
    pub(super) fork: Option<String>,
}

impl PullRequest {
    /// A forge takes a while to notice a push, and until then tells of the commit before, or of none.
    pub fn is_behind(&self, pushed: &CommitId, objects: &Objects) -> bool {
        let head = CommitId::new(&self.head);
        self.head.is_empty() || head != *pushed && objects.contains(pushed, &head)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Open,
    Closed,
    Merged,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Check {
    pub name: String,
    pub bucket: Bucket,
    #[serde(default)]
    pub link: String,
    #[serde(default)]
    pub description: String,
    /// Where the API has its log, if the forge itself has said so.
    #[serde(skip)]
    pub(super) log_path: Option<String>,
}

impl Check {
    pub fn new(name: &str, bucket: Bucket, link: &str, description: &str) -> Self {
        Self {
            name: name.to_owned(),
            bucket,
            link: link.to_owned(),
            description: description.to_owned(),
            log_path: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bucket {
    Pass,
    Fail,
    Pending,
    Skipping,
    Cancel,
    /// CI goes no further until somebody starts it.
    Manual,
}

/// One run of a workflow of GitHub Actions. It exists before any of its jobs is listed as a check.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct WorkflowRun {
    pub workflow_id: u64,
    pub name: Option<String>,
    pub event: String,
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub html_url: String,
}

impl WorkflowRun {
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("a workflow")
    }

    /// Whether this is its status or its conclusion, which GitHub uses alike for some states.
    pub fn is(&self, state: &str) -> bool {
        self.status.as_deref() == Some(state) || self.conclusion.as_deref() == Some(state)
    }
}
