//! Checkouts for the turns that work beside one that has the worktree.
//!
//! In a large repository one takes seconds to check out or to delete. So a kind may name a role whose checkout is
//! kept: it is made beside the worktree, without hooks, and only moved from then on.

use std::path::PathBuf;

use tripdeck_git::{Checkout, CommitId, Worktrees};
use tripdeck_protocol::Turn;

use super::hooks::run_git;
use super::{Hooks, WorkdirCheckout, Worktree, setup};
use crate::exec::{Flow, Halt};
use crate::run::{Lane, Store, place};
use crate::sys::{Result, files};

/// Among the worktrees. It is not hidden, since a project's tests may run in it.
pub const FOLDER: &str = "_scratch";

fn name(lane: &Lane) -> String {
    if lane.is_in_workspace() { files::name_of(&lane.worktree) } else { lane.run.name().to_string() }
}

pub fn folder(lane: &Lane) -> PathBuf {
    lane.worktrees_dir().join(FOLDER).join(name(lane))
}

/// Where the checks run: beside the worktree, but never inside the user's checkout, into which tools would climb.
pub fn clean_path(lane: &Lane) -> PathBuf {
    let mut folder = lane.worktrees_dir();
    if folder.starts_with(&lane.git.root) {
        folder = place::default_dir(&lane.run.host, &lane.git);
    }
    // With a dot in the name, TypeScript would take the folder for a file.
    folder.join(format!("{}_checks", name(lane)))
}

/// A checkout of `commit` for one turn.
pub fn open<'a>(worktree: &'a Worktree, turn: &Turn, commit: &CommitId) -> Flow<WorkdirCheckout<'a>> {
    let lane = &worktree.lane;
    let path = folder(lane).join(&turn.role);
    // What a background job could not remove or make is tried again here.
    let _ = worktree.background.finish();
    let failure = if lane.run.kind.layout.kept_checkout(&lane.run) == Some(turn.role.as_str()) {
        renew_kept(lane, commit).err().map(|problem| problem.message)
    } else {
        let lock = Store::lock_worktrees(&lane.git.common_dir)?;
        files::make_dir(&folder(lane))?;
        let checkout = lane.side_checkout(path.clone());
        register(lane, &checkout, commit)?;
        drop(lock);
        let executor = &worktree.executor;
        let program = executor.launcher.prepare_as_user(Worktrees::filling_command(&path), &lane.git.root)?;
        let failure = run_git(executor, &program, "")?;
        match failure {
            None if worktree.has_hooks() => {
                Hooks { checkout: &checkout, ..worktree.hooks() }.post_checkout(commit)?
            }
            failure => failure,
        }
    };
    if let Some(output) = failure {
        return Err(Halt::blocked(format!(
            "A scratch checkout could not be made:\n{output}\nFix that, then resume."
        )));
    }
    let checkout = WorkdirCheckout { worktree, git: lane.checkout_at(path)?, scratch: Some(commit.clone()) };
    // A turn that only reads should not wait for an install.
    if turn.commands && turn.access.keeps_changes() {
        setup::set_up(&checkout, &format!("Set up the {} checkout", turn.role))?;
    }
    Ok(checkout)
}

/// With its dependencies installed, a checkout takes seconds to delete.
pub fn remove_in_background(worktree: &Worktree) {
    let lane = worktree.lane.clone();
    worktree.background.start(move || {
        if !folder(&lane).exists() {
            return Ok(());
        }
        let _lock = Store::lock_worktrees(&lane.git.common_dir)?;
        remove_those_of_turns(&lane)
    });
}

pub fn remove_now(worktree: &Worktree) -> Result<()> {
    // Whatever came of those jobs goes now.
    let _ = worktree.background.finish();
    remove(&worktree.lane)
}

/// The checkout of the checks goes too.
pub fn remove(lane: &Lane) -> Result<()> {
    if !folder(lane).exists() && !clean_path(lane).exists() {
        return Ok(());
    }
    let _lock = Store::lock_worktrees(&lane.git.common_dir)?;
    remove_under_lock(lane)
}

pub fn remove_clean(lane: &Lane) -> Result<()> {
    if !clean_path(lane).exists() {
        return Ok(());
    }
    let _lock = Store::lock_worktrees(&lane.git.common_dir)?;
    Ok(lane.git.worktrees().remove(&clean_path(lane))?)
}

pub(super) fn remove_under_lock(lane: &Lane) -> Result<()> {
    lane.git.worktrees().remove(&clean_path(lane))?;
    remove_those_of_turns(lane)
}

fn remove_those_of_turns(lane: &Lane) -> Result<()> {
    let folder = folder(lane);
    files::entries(&folder)?.iter().try_for_each(|path| lane.git.worktrees().remove(path))?;
    files::remove(&folder)?;
    files::remove_if_empty(&folder.with_file_name(""));
    Ok(())
}

fn kept(lane: &Lane) -> Option<Checkout> {
    let role = lane.run.kind.layout.kept_checkout(&lane.run)?;
    Some(lane.bare_checkout(folder(lane).join(role)))
}

/// Begins to make the kept checkout, unless it is there.
pub fn make_kept_in_background(worktree: &Worktree) {
    if kept(&worktree.lane).is_some_and(|checkout| !checkout.path.exists()) {
        let lane = worktree.lane.clone();
        let commit = worktree.accepted();
        worktree.background.start(move || renew_kept(&lane, &commit));
    }
}

/// Makes the kept checkout while `work` goes on. Needs the lock on the worktrees.
pub(super) fn make_kept_beside(lane: &Lane, work: impl FnOnce() -> Result<()>) -> Result<()> {
    std::thread::scope(|scope| {
        // Whatever fails here is done again where it is needed, and reported there.
        if let Some(checkout) = kept(lane)
            && register(lane, &checkout, &lane.start).is_ok()
        {
            scope.spawn(move || {
                checkout.move_to(&lane.start).and_then(|()| tripdeck_git::backdate(&checkout))
            });
        }
        work()
    })
}

/// Brings the kept checkout to a commit, from whatever there is of it.
fn renew_kept(lane: &Lane, commit: &CommitId) -> Result<()> {
    let Some(checkout) = kept(lane) else { return Ok(()) };
    if checkout.move_to(commit).is_ok() {
        return Ok(());
    }
    let lock = Store::lock_worktrees(&lane.git.common_dir)?;
    register(lane, &checkout, commit)?;
    drop(lock);
    Ok(checkout.move_to(commit)?)
}

fn register(lane: &Lane, checkout: &Checkout, commit: &CommitId) -> Result<()> {
    lane.git.worktrees().remove(&checkout.path)?;
    Ok(lane.git.worktrees().add_empty(&checkout.path, commit)?)
}
