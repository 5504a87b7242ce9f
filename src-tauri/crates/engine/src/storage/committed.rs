//! Documents that are in each step's commit, with its code.

use std::sync::atomic::{AtomicU32, Ordering};

use tripdeck_git::{CommitId, ObjectId};
use tripdeck_protocol::Documents;
use tripdeck_protocol::text;

use super::documents::{DocumentStore, Overwritten, Saving, in_checkout};
use crate::exec::Halt;
use crate::run::Needs;
use crate::run::records::CrashMarker;
use crate::sys::{Result, files};
use crate::worktree::commit::{self, Committed, NewCommit};
use crate::worktree::{Owner, WorkdirCheckout, Worktrees};

/// How often in a row hooks may change the code under commits of documents alone.
const MOST_HOOK_EDITS: u32 = 3;

#[derive(Default)]
pub(super) struct CommittedDocuments {
    hook_edits: AtomicU32,
}

impl DocumentStore for CommittedDocuments {
    fn version(&self, worktrees: &Worktrees) -> Option<CommitId> {
        Some(worktrees.first().head())
    }

    fn catch_up(&self, worktrees: &Worktrees) -> Result<bool> {
        worktrees.first().settle_head()?;
        Ok(false)
    }

    fn save(&self, saving: &Saving) -> Committed<Option<Documents>> {
        if saving.is_users_edit {
            return commit_step(saving).map(Some);
        }
        let worktree = saving.worktrees.first();
        let code_before = worktree.survey()?.tree;
        // While nothing of the run writes, what is in the worktree is the user's, unless a hook puts it there now.
        let mut users_files = None;
        if worktree.owner() == Owner::User && worktree.has_hooks() {
            users_files = Some(worktree.checkout.snapshot()?);
        }

        let committing = Some(saving.step.id.clone());
        let marker =
            CrashMarker { is_writable: true, resting: Vec::new(), committing, consumes: saving.consumed() };
        saving.run().store.put(&marker)?;
        let written = commit_step(saving);
        if let Some(files) = users_files {
            WorkdirCheckout::of(worktree).undo_since(&files, "left-over")?;
        }
        let written = written?;
        saving.worktrees.write_crash_marker()?;

        self.count_hook_edit(saving.code.is_none() && worktree.survey()?.tree != code_before)?;
        Ok(Some(written))
    }
}

impl CommittedDocuments {
    /// Each such edit makes the approvals stale, whose renewal is again a commit of documents.
    fn count_hook_edit(&self, has_edited: bool) -> std::result::Result<(), Halt> {
        let count = if has_edited { self.hook_edits.load(Ordering::Relaxed) + 1 } else { 0 };
        self.hook_edits.store(count, Ordering::Relaxed);
        if count < MOST_HOOK_EDITS {
            return Ok(());
        }
        let reason = "A git hook changes the code on every commit, so no approval stays valid. Fix the hook, then resume.";
        Err(Halt::waiting(Needs::Resume, reason))
    }
}

fn commit_step(saving: &Saving) -> Committed<Documents> {
    let Saving { step, code, .. } = saving;
    let worktree = saving.worktrees.first();
    let folder = saving.run().documents().dir();
    let overwritten = Overwritten::by(&step.writes, &folder)?;
    let tree: ObjectId = code.map_or_else(|| worktree.head().into(), |code| code.tree.clone().into());
    let files = in_checkout(saving.run(), &step.writes);
    let new = NewCommit { tree: &tree, files: &files, has_code: code.is_some(), message: &step.message };
    if let Err(refusal) = commit::commit(worktree, &new) {
        overwritten.put_back()?;
        return Err(refusal);
    }
    if let Some(path) = saving.consumes {
        files::remove(path)?;
    }

    // A hook may have formatted them.
    let mut written = Documents::new();
    for name in step.writes.keys() {
        written
            .insert(name.clone(), text::decode_lossy(&files::read(&folder.join(name))?.unwrap_or_default()));
    }
    Ok(written)
}
