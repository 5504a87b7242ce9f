//! Makes a new run's worktree, and takes away one whose run never came to be.

use std::path::Path;

use tripdeck_git::{Checkout, CommitId, Use};

use super::scratch;
use crate::run::{Lane, OUTBOX};
use crate::sys::files::{self, Durability};
use crate::sys::{Code, Problem, Result};

/// Refuses if a checkout other than the lane's own has its branch.
pub fn check_branch_free(lane: &Lane) -> Result<()> {
    let Some(branch) = lane.branch_name() else { return Ok(()) };
    let Some((folder, used)) = lane.git.worktrees().user_of(branch)? else { return Ok(()) };
    if folder == lane.worktree {
        return Ok(());
    }
    let (cause, hint) = match used {
        Use::CheckedOut => {
            (format!("The branch {branch} is checked out"), "Switch to another branch there first.")
        }
        Use::Operation(what) => (format!("A {what} of {branch} is unfinished"), "Finish or abort it first."),
    };
    Err(Problem::refused(format!("{cause} in {}.", folder.display())).hint(hint))
}

/// Whether its branch and its folder are free.
pub fn check_free(lane: &Lane) -> Result<()> {
    let branches = lane.git.refs.branches()?;
    if let Some(above) = branches.iter().find(|branch| lane.branch.starts_with(&format!("{branch}/"))) {
        return Err(Problem::refused(format!(
            "A branch named `{above}` exists, so git cannot make `{}`.",
            lane.branch
        ))
        .hint(format!("Rename it, as with `git branch -m {above} old-{above}`.")));
    }
    let below = format!("{}/", lane.branch);
    let holder = match branches.iter().find(|branch| **branch == lane.branch || branch.starts_with(&below)) {
        Some(branch) => format!("the branch {branch}"),
        None if lane.worktree.symlink_metadata().is_ok() => format!("the folder {}", lane.worktree.display()),
        None => return Ok(()),
    };
    Err(Problem::new(Code::Name, format!("The name `{}` is taken by {holder}.", lane.run.name()))
        .hint("Choose another name."))
}

/// Lists Tripdeck's own folders in git's `info/exclude`.
pub fn exclude_own_folders(lane: &Lane) -> Result<()> {
    let mut rules = vec![format!("/{OUTBOX}/")];
    if let Ok(inside) = lane.worktrees_dir().strip_prefix(&lane.git.root) {
        rules.push(format!("/{}/", inside.display()));
    }
    Ok(lane.git.exclude(&rules.iter().map(String::as_str).collect::<Vec<_>>())?)
}

/// Needs the lock on the worktrees.
pub fn add(lane: &Lane) -> Result<()> {
    if lane.is_private() {
        // The ref of an earlier run with this name would be taken for this one's work.
        lane.git.delete_ref(&lane.private_ref())?;
    }
    scratch::make_kept_beside(lane, || {
        match lane.branch_name() {
            Some(branch) => lane.git.worktrees().add(&lane.worktree, branch, &lane.start)?,
            None => lane.git.worktrees().add_detached(&lane.worktree, &lane.start)?,
        }
        let _ = tripdeck_git::backdate(&lane.bare_checkout(lane.worktree.clone()));
        Ok(())
    })?;
    let Some(documents) = &lane.run.record.documents else { return Ok(()) };
    let Some(link) = Path::new(documents)
        .ancestors()
        .find(|path| path.file_name().is_some() && lane.worktree.join(path).is_symlink())
    else {
        return Ok(());
    };
    let cause =
        format!("{} is a link, and git cannot commit a run's documents through one.", files::name_of(link));
    Err(Problem::refused(cause).hint("Make it a real folder."))
}

/// Undoes [`add`], however far that came. Needs the lock on the worktrees.
///
/// The user may have found the worktree since. Their commits keep the branch, and their edits go to `patch`.
pub fn undo(lane: &Lane, patch: Option<&Path>) -> Result<()> {
    if let Some(patch) = patch
        && is_checked_out(lane)
    {
        save_edits(lane, &lane.branch_tip()?, patch)?;
    }
    scratch::remove_under_lock(lane)?;
    lane.git.worktrees().remove(&lane.worktree)?;
    if lane.branch_name().is_some() {
        files::remove(&lane.git.common_dir.join(format!("refs/heads/{}.lock", lane.branch)))?;
        if lane.git.refs.branch(&lane.branch).as_ref() == Some(&lane.start) {
            lane.git.delete_branch(&lane.branch)?;
        }
    }
    files::remove_if_empty(&lane.worktrees_dir());
    Ok(())
}

/// Whether git came as far as to write files.
pub(super) fn is_checked_out(lane: &Lane) -> bool {
    let head = lane.bare_checkout(lane.worktree.clone()).head();
    head.is_ok_and(|(on, commit)| on.as_deref() == lane.branch_name() && lane.git.objects.has(&commit))
}

/// Of a worktree that may be half checked out: writes a patch if any file is there and is not as `commit` has it.
///
/// Afterwards its index has the files as they lie.
pub(super) fn save_edits(lane: &Lane, commit: &CommitId, patch: &Path) -> Result<()> {
    let checkout = Checkout { index: None, ..lane.checkout()? };
    for lock in ["index.lock", "HEAD.lock", "locked"] {
        files::remove(&checkout.git_dir()?.join(lock))?;
    }
    checkout.stage_tree(commit)?;
    let now = checkout.snapshot()?;
    let objects = &lane.git.objects;
    let mut edited = objects.changed_paths(commit, &now)?;
    // The file that git was writing when it was killed is empty.
    edited.retain(|path| objects.entry(&now, path).is_some_and(|content| objects.size(&content) != Some(0)));
    if edited.is_empty() {
        return Ok(());
    }
    let with_edits = objects.with_paths_of(commit, &edited, &now)?;
    files::write_with(patch, Durability::OnDisk, |file| {
        Ok(lane.git.diff(commit, &with_edits).write_patch(file)?)
    })
}
