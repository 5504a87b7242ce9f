//! What has happened in a worktree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tripdeck_git::{ObjectId, TreeId};
use tripdeck_protocol::Step;

use crate::config::EnvironmentCheck;
use crate::run::LaneId;

/// Tells the next runner, should this one be killed, what it may find.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CrashMarker {
    /// Whether anything of the run could write to the worktrees. If not, changes there are the user's.
    #[serde(rename = "exposed")]
    pub is_writable: bool,
    /// The lanes in which nothing could all the same.
    #[serde(default, rename = "spared")]
    pub resting: Vec<LaneId>,
    /// The id of the step that is being committed.
    pub committing: Option<String>,
    /// The file that this step uses up, from the run's folder.
    pub consumes: Option<PathBuf>,
}

/// A step whose documents are being written. Writing them again does no harm.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Journal {
    pub step: Step,
    /// The file that it uses up, from the run's folder.
    pub consumes: Option<PathBuf>,
}

/// Each manifest's path, with the id of its content.
pub type Manifests = Vec<(String, ObjectId)>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// What set-up first ran on, and last succeeded on.
    pub first: Manifests,
    pub last: Option<Manifests>,
    /// Copied, linked and generated paths, which are never committed.
    pub excluded: Vec<String>,
    pub environment: Vec<EnvironmentCheck>,
    /// The E2E framework that the run began with.
    pub e2e: Option<String>,
    /// Whether a lane has its own dependencies, in place of links to the primary clone's.
    pub unlinked: bool,
}

/// Paths, each with the id of its content, or `None` for a file that is deleted.
pub type Contents = BTreeMap<String, Option<ObjectId>>;

/// Which uncommitted changes in the user's checkout are not the user's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SharedFiles {
    /// Set while something of the run can write there.
    pub visit: Option<Visit>,
    /// What an unfinished turn wrote.
    pub unfinished: Contents,
    /// What testing left.
    #[serde(rename = "litter")]
    pub leftovers: Contents,
}

/// One turn or one run of the checks in the user's checkout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    /// The tree that changes are measured from.
    pub start: TreeId,
    /// The paths with the user's uncommitted edits.
    #[serde(rename = "persons")]
    pub users: Vec<String>,
    /// Whether the changes are meant to stay.
    pub builds: bool,
}

/// When set-up has run in a worktree. What it wrote then, it can write again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Made {
    pub periods: Vec<(SystemTime, SystemTime)>,
    /// The ignored files of others that they met, and may have rewritten.
    pub met: BTreeSet<String>,
}

/// Paths in a worktree that are nobody's work on the code, and stay out of its commits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Uncounted(pub BTreeSet<String>);

/// The ignored paths that turns have made, which a later turn may bring into the code.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct IgnoredByAgents(pub BTreeSet<String>);

/// The new files that a worktree had when Try it began. This file is touched for as long as that lasts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FilesBeforePreview(pub BTreeSet<String>);

/// The tree of each submodule's files before a turn that could write to them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SubmoduleTrees(pub BTreeMap<String, TreeId>);

/// The first of the ports that the run had last.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FirstPort(pub u16);
