//! The ways in which accepted code is kept.

use tripdeck_git::TreeId;
use tripdeck_protocol::Step;

use super::NewCode;
use crate::run::CodePlace;
use crate::worktree::commit::{self, Committed, NewCommit};

pub(super) trait CodeStore: Sync {
    fn vet(&self, code: NewCode) -> Committed<TreeId> {
        Ok(code.tree.clone())
    }

    /// Says whether it is saved. If not, it goes into the step's own commit.
    fn save(&self, code: NewCode, step: &Step) -> Committed<bool>;
}

pub(super) fn store(place: CodePlace) -> &'static dyn CodeStore {
    match place {
        CodePlace::Branch => &Branch,
        CodePlace::Slices => &Slices,
        CodePlace::PrivateRef => &PrivateRef,
    }
}

struct Branch;

impl CodeStore for Branch {
    fn save(&self, _: NewCode, _: &Step) -> Committed<bool> {
        Ok(false)
    }
}

struct Slices;

impl CodeStore for Slices {
    /// A slice that is committed already, as before a crash, changes nothing and is passed over.
    fn save(&self, NewCode { worktree, tree }: NewCode, step: &Step) -> Committed<bool> {
        let objects = &worktree.objects;
        for slice in &step.slices {
            let head = worktree.head();
            let with_slice = objects.with_paths_of(&head, &slice.paths, tree)?;
            if with_slice != objects.tree_of(&head)? || worktree.checkout.unfinished_operation()?.is_some() {
                commit::commit(
                    worktree,
                    &NewCommit { tree: &with_slice, files: &[], has_code: true, message: &slice.message },
                )?;
            }
        }
        Ok(true)
    }
}

struct PrivateRef;

impl CodeStore for PrivateRef {
    /// Its release must be able to commit the very tree that was approved.
    fn vet(&self, NewCode { worktree, tree }: NewCode) -> Committed<TreeId> {
        commit::pass_hook(worktree, tree)
    }

    fn save(&self, NewCode { worktree, tree }: NewCode, step: &Step) -> Committed<bool> {
        worktree.save_privately(tree, &step.message)?;
        Ok(true)
    }
}
