//! Builds a trip's turns, with the limits that belong to each role.

use super::names::{Artifact, Role};
use crate::Turn;

/// The output with which a turn proposes a rollback.
pub const ROLLBACK: &str = "rollback.md";

impl Turn {
    /// A turn that reads the worktree. `key` tells it from the role's other turns of this task.
    pub(super) fn new(role: &str, task: &str, key: impl ToString, title: String) -> Self {
        let turn = Self::plain(format!("{task}-{}-{role}", key.to_string()), role, task, title);
        // The Architect's review is analytical: it reads, and runs nothing.
        Self { commands: role != Role::Architect.name(), ..turn }
    }

    pub(super) fn reading_artifacts(self, artifacts: impl IntoIterator<Item = Artifact>) -> Self {
        artifacts
            .into_iter()
            .fold(self, |turn, artifact| turn.reading(artifact.owner.kind(), [artifact.path()]))
    }
}
