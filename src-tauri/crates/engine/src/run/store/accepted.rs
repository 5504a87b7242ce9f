//! Validated turns. Once one is on disk, it is never paid for again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tripdeck_git::TreeId;
use tripdeck_protocol::{Submission, Turn};

use super::Store;
use crate::sys::Result;
use crate::sys::files::{self, Durability};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Accepted {
    pub turn: Turn,
    pub work: Submission,
    /// If it changed any code: the tree that it began with, and the one with its changes.
    pub trees: Option<(TreeId, TreeId)>,
}

pub struct AcceptedTurns<'a>(pub(super) &'a Store);

impl AcceptedTurns<'_> {
    fn folder(&self) -> PathBuf {
        self.0.dir.join("accepted")
    }

    pub fn records(&self) -> Vec<PathBuf> {
        files::json_files(&self.folder())
    }

    pub fn record(&self, turn: &str) -> PathBuf {
        self.folder().join(format!("{turn}.json"))
    }

    pub fn patch(&self, turn: &str) -> PathBuf {
        self.record(turn).with_extension("patch")
    }

    /// The patch of a turn that had to wait for the user, for its next start.
    pub fn unfinished_patch(&self, turn: &str) -> PathBuf {
        self.record(turn).with_extension("carried")
    }

    /// Where the files of its folder output are.
    pub fn attachments(&self, turn: &str) -> PathBuf {
        self.record(turn).with_extension("files")
    }

    pub fn forget(&self, turn: &str) -> Result<()> {
        [self.record(turn), self.patch(turn), self.attachments(turn)]
            .iter()
            .try_for_each(|path| files::remove(path))
    }

    /// Gives a turn up, and returns where its code is saved if it has any.
    pub fn give_up(&self, turn: &str) -> Result<Option<PathBuf>> {
        let mut saved = None;
        if self.patch(turn).exists() {
            let path = self.0.saved().new_patch(turn);
            files::copy(&self.patch(turn), &path, Durability::OnDisk)?;
            saved = Some(path);
        }
        self.forget(turn)?;
        Ok(saved)
    }
}
