//! `run.json`: what a run is.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tripdeck_git::CommitId;
use tripdeck_git::folders::real;
use tripdeck_sandbox::{Grant, GrantKey};

use super::{LaneId, RunName};
use crate::config::{Choices, ConfigSnapshot};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub name: RunName,
    /// The name of its protocol.
    pub kind: String,
    pub instruction: String,
    pub started_at: String,
    /// The primary checkout, only where it is not the folder above the git directory.
    pub root: Option<PathBuf>,
    /// The git directory that the paths here go with. In any other, the repository was moved or copied.
    #[serde(default)]
    pub git_dir: Option<PathBuf>,
    /// When that was made. A move on the same disk keeps this, and a copy does not.
    #[serde(default)]
    pub git_dir_made: Option<SystemTime>,
    /// From the primary checkout, if it is inside that.
    pub worktree: String,
    pub branch: String,
    /// Whether that is the user's own checkout.
    pub in_place: bool,
    /// Whether another tool began it.
    pub adopted: bool,
    /// Whether it was started as a quick fix.
    pub quick: bool,
    /// The address of the issue that it was started from.
    pub issue: Option<String>,
    /// The folder of the run's documents, from the worktree, unless they are in the workspace.
    pub documents: Option<String>,
    /// The commit that the run started from, and the branch that was meant by it.
    pub base: CommitId,
    pub base_branch: Option<String>,
    /// Whether the user chose a commit that this branch did not have, and so has not dropped.
    #[serde(default)]
    pub stacked: bool,
    /// Whether its reviews name their base as well as their tree. See [`super::Lane::review_id`].
    #[serde(default)]
    pub reviews_name_base: bool,
    pub choices: Choices,
    #[serde(rename = "frozen")]
    pub settings: ConfigSnapshot,
    #[serde(rename = "ticket")]
    pub workspace: Option<WorkspaceRecord>,
    #[serde(default)]
    pub workflow: Option<WorkflowRecord>,
}

/// Of a run that follows a file of the team's. It keeps its own copy, so that no agent can change its steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkflowRecord {
    pub name: String,
    pub text: String,
    /// Those that take a turn.
    pub roles: Vec<String>,
}

/// Of a run that works in a folder of repositories.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorkspaceRecord {
    /// What its files in the workspace are named after.
    pub key: String,
    /// Which of its protocol's courses it takes.
    #[serde(rename = "kind")]
    pub variant: String,
    pub paths: WorkspacePaths,
    /// The run's own worktree, branch and base are those of the first.
    pub lanes: Vec<LaneRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkspacePaths {
    pub workspace: PathBuf,
    pub profile: PathBuf,
    pub scratchpad: PathBuf,
    pub worktrees: PathBuf,
    pub memory: PathBuf,
}

impl WorkspacePaths {
    /// In the order of the original resolver.
    pub fn variables(&self) -> [(&'static str, &Path); 5] {
        [
            ("TROIKA_WORKSPACE", &self.workspace),
            ("TROIKA_PROFILE", &self.profile),
            ("TROIKA_SCRATCHPAD", &self.scratchpad),
            ("TROIKA_WORKTREES", &self.worktrees),
            ("TROIKA_MEMORY", &self.memory),
        ]
    }

    /// What agents get outside the workspace's own folder, because its settings name those places.
    pub fn grants(&self) -> Vec<Grant> {
        let own = real(&self.workspace).join(".troika");
        let all = [
            (GrantKey::Readable, &self.profile),
            (GrantKey::Readable, &self.scratchpad),
            (GrantKey::Writable, &self.memory),
        ];
        all.into_iter()
            .filter(|(_, path)| !real(path).starts_with(&own))
            .map(|(key, path)| key.of(path.display()))
            .collect()
    }

    pub fn state_folders(&self) -> [&Path; 3] {
        [&self.scratchpad, &self.worktrees, &self.memory]
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LaneRecord {
    #[serde(rename = "repo")]
    pub id: LaneId,
    pub roles: Vec<String>,
    /// The primary clone, and its git directory.
    pub root: PathBuf,
    pub common_dir: PathBuf,
    pub worktree: String,
    /// Empty for a worktree that is detached.
    pub branch: String,
    pub base: CommitId,
    pub base_branch: Option<String>,
    /// The commit that the worktree began at, which is the base except for a pull request's review.
    pub start: CommitId,
    /// What the user knows that commit as, as in `origin/main`.
    #[serde(default)]
    pub started_from: Option<String>,
    /// The dependency folders that were found in the primary clone, to be linked.
    pub dependencies: Vec<String>,
}
