//! What the ways of keeping documents have in common.

use std::path::{Path, PathBuf};

use tripdeck_git::CommitId;
use tripdeck_protocol::text::encode_like;
use tripdeck_protocol::{Documents, Step};

use super::{NewCode, StorageHooks};
use crate::run::Run;
use crate::sys::Result;
use crate::sys::files::{self, Durability};
use crate::worktree::Worktrees;
use crate::worktree::commit::Committed;

pub(super) trait DocumentStore: Sync {
    /// What was read of the documents is valid while this stays the same.
    fn version(&self, worktrees: &Worktrees) -> Option<CommitId>;

    /// Takes note of what others have done. Says whether the documents must be read again in any case.
    fn catch_up(&self, worktrees: &Worktrees) -> Result<bool>;

    /// Returns the documents that it wrote, if no others can have changed.
    fn save(&self, saving: &Saving) -> Committed<Option<Documents>>;
}

/// A step on its way to the disk.
pub(super) struct Saving<'a> {
    pub worktrees: &'a Worktrees,
    pub hooks: &'a dyn StorageHooks,
    pub step: &'a Step,
    /// Code that belongs in the step's own commit.
    pub code: Option<NewCode<'a>>,
    pub consumes: Option<&'a Path>,
    /// Those are not for the next runner to drop, should this one be killed.
    pub is_users_edit: bool,
}

impl Saving<'_> {
    pub fn run(&self) -> &Run {
        &self.worktrees.first().lane.run
    }

    /// The file that the step uses up, from the run's folder.
    pub fn consumed(&self) -> Option<PathBuf> {
        Some(self.consumes?.strip_prefix(&self.run().store.dir).ok()?.to_owned())
    }
}

/// Files, with what they held before a step wrote them.
pub(super) struct Overwritten(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Overwritten {
    pub fn by(writes: &Documents, folder: &Path) -> Result<Self> {
        let mut all = Vec::new();
        for (name, text) in writes {
            let path = folder.join(name);
            let before = files::read(&path)?;
            files::write(
                &path,
                &encode_like(before.as_deref().unwrap_or_default(), text),
                Durability::Cached,
            )?;
            all.push((path, before));
        }
        Ok(Self(all))
    }

    pub fn put_back(self) -> Result<()> {
        self.0.into_iter().try_for_each(|(path, bytes)| match bytes {
            Some(bytes) => files::write(&path, &bytes, Durability::Cached),
            None => files::remove(&path),
        })
    }
}

/// The paths of some documents, from the worktree.
pub(super) fn in_checkout(run: &Run, documents: &Documents) -> Vec<String> {
    let folder = run.record.documents.as_deref().unwrap_or_default();
    documents.keys().map(|name| format!("{folder}/{name}")).collect()
}
