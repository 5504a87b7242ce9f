//! Makes removed or deleted worktrees again, with whatever their removal kept. Each step can be repeated.

use std::path::PathBuf;

use tripdeck_git::{Changeset, Checkout, folders};

use super::Hooks;
use super::creation::{self, check_branch_free};
use super::irreplaceable::{kept_files, kept_modules};
use crate::exec::Executor;
use crate::run::records::Finish;
use crate::run::{DocumentPlace, Lane, Run, Store, history, uncommitted};
use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result, fail_points};

/// While it is there, missing files are not the user's deletions.
fn marker(lane: &Lane) -> PathBuf {
    lane.store.dir.join("restoring")
}

pub(super) fn is_unfinished(lane: &Lane) -> bool {
    marker(lane).exists()
}

/// Needs the run's lock.
pub fn restore_all(run: &Run) -> Result<()> {
    if run.record.in_place {
        return Ok(());
    }
    for lane in run.lanes() {
        if is_unfinished(&lane) || !lane.has_worktree() {
            check_out_again(&lane)?;
        }
        put_kept_back(&lane)?;
    }
    Ok(())
}

/// Takes away the worktrees that are half checked out, and says whether there were any.
pub fn abandon(run: &Run) -> Result<bool> {
    let mut lanes = run.lanes();
    lanes.retain(is_unfinished);
    for lane in &lanes {
        let _lock = Store::lock_worktrees(&lane.git.common_dir)?;
        if creation::is_checked_out(lane) {
            creation::save_edits(lane, &lane.branch_tip()?, &run.store.saved().new_patch("half-restored"))?;
        }
        lane.git.worktrees().remove(&lane.worktree)?;
        files::remove(&marker(lane))?;
    }
    Ok(!lanes.is_empty())
}

fn check_out_again(lane: &Lane) -> Result<()> {
    let run = &lane.run;
    if !is_unfinished(lane) && !files::entries(&lane.worktree)?.is_empty() {
        return Err(tripdeck_git::Error::NotAWorktree(lane.worktree.clone()).into());
    }
    check_branch_free(lane)?;
    run.make_state_private()?;
    lane.branch_tip()?;
    let lock = Store::lock_worktrees(&lane.git.common_dir)?;
    if is_unfinished(lane) && creation::is_checked_out(lane) {
        complete_checkout(lane)?;
    } else {
        add_worktree(lane)?;
        run_post_checkout(lane)?;
    }
    drop(lock);
    fail_points::reach("checked out", &lane.worktree);

    let checkout = lane.checkout()?;
    let _ = tripdeck_git::backdate(&checkout);
    checkout.seed_index()?;
    history::catch_up(lane)?;
    if lane.is_private() {
        let tip = lane.tip()?;
        checkout.restore(&tip)?;
    }
    lane.forget_setup()?;
    match run.kind.documents {
        // The branch may have them as they were when they were last committed.
        DocumentPlace::Worktree => run.documents().restore_all()?,
        DocumentPlace::Committed | DocumentPlace::Workspace => run.documents().restore_missing()?,
    }
    files::remove(&marker(lane))
}

fn add_worktree(lane: &Lane) -> Result<()> {
    let worktrees = lane.git.worktrees();
    let tip = lane.branch_tip()?;
    if let Some(modules) = worktrees.orphaned_modules(&lane.worktree) {
        folders::relocate(&modules, &kept_modules(lane))?;
    }
    files::write(&marker(lane), b"", Durability::OnDisk)?;
    worktrees.remove(&lane.worktree)?;
    let Some(branch) = lane.branch_name() else { return Ok(worktrees.add_detached(&lane.worktree, &tip)?) };
    // The user may have deleted it once it was merged.
    if lane.git.refs.branch(branch).is_none() {
        lane.git.set_ref(&format!("refs/heads/{branch}"), &tip)?;
    }
    Ok(worktrees.add_again(&lane.worktree, branch)?)
}

fn run_post_checkout(lane: &Lane) -> Result<()> {
    if !lane.git.objects.has_hooks() {
        return Ok(());
    }
    let checkout = Checkout { index: None, ..lane.bare_checkout(lane.worktree.clone()) };
    let hooks =
        Hooks { executor: &Executor::new(&lane.run)?, lane, checkout: &checkout, users: Some(&lane.base) };
    let failure = hooks.post_checkout(&lane.branch_tip()?)?;
    failure.map_or(Ok(()), |output| Err(Problem::refused(format!("The hook post-checkout failed: {output}"))))
}

/// Writes the files that a killed git did not. Whatever else is there is saved as a patch first.
fn complete_checkout(lane: &Lane) -> Result<()> {
    let store = &lane.run.store;
    let tip = lane.branch_tip()?;
    let patch = store.saved().new_patch("half-restored");
    creation::save_edits(lane, &tip, &patch)?;
    if patch.exists() {
        let impact =
            format!("What differed in the half-restored worktree is saved as {}", store.shown(&patch));
        store.note("restore-finished", lane.run.name(), impact, "Log a restore that was cut short")?;
    }
    Ok(Checkout { index: None, ..lane.checkout()? }.restore(&tip)?)
}

fn put_kept_back(lane: &Lane) -> Result<()> {
    let finish = lane.finish()?;
    let checkout = lane.checkout()?;
    let saved = finish.removed.as_ref().and_then(|removal| removal.saved_ref.as_ref());
    // First, since its ignore rules may be what keeps the other files out of git.
    let applied = saved.map_or(Ok(()), |saved| apply_saved(lane, &checkout, saved));
    if kept_files(lane).exists() {
        folders::relocate(&kept_files(lane), &lane.worktree)?;
        fail_points::reach("moved", &kept_files(lane));
    }
    if kept_modules(lane).exists() {
        folders::relocate(&kept_modules(lane), &checkout.modules_dir()?)?;
    }
    if finish.removed.is_some() || checkout.modules_dir()?.exists() {
        tripdeck_git::relink_submodules(&lane.worktree, &checkout.git_dir()?)?;
    }
    if finish.removed.is_some() {
        lane.store.put(&Finish { removed: None, ..finish })?;
    }
    applied
}

fn apply_saved(lane: &Lane, checkout: &Checkout, saved: &str) -> Result<()> {
    let objects = &lane.git.objects;
    let Some(commit) = lane.git.refs.get(saved) else {
        return Err(Problem::refused(format!(
            "The worktree is back, but {saved}, which had its uncommitted work, was deleted."
        )));
    };
    let before = objects.read_commit(&commit)?.parent.unwrap_or_default();
    let change = Changeset::new(&lane.git, &objects.tree_of(&before)?, &objects.tree_of(&commit)?)?;
    if change.is_empty() {
        return Ok(());
    }
    // A removal that was cut short has left the work where it was.
    let present = uncommitted::present_tree(lane)?;
    if change.is_whole_in(&present)? {
        return Ok(());
    }
    let patch = lane.run.store.dir.join("restore.patch");
    files::write_with(&patch, Durability::Cached, |file| {
        Ok(lane.git.diff(&before, &commit).write_patch(file)?)
    })?;
    let applied = checkout.apply(&patch).and_then(|()| checkout.stage_tree(&checkout.head()?.1));
    files::remove(&patch)?;
    applied.map_err(|error| {
        Problem::refused(format!("The worktree is back, but its uncommitted work no longer applies: {error}"))
            .hint(format!("It is safe in {saved}; take it with `git cherry-pick --no-commit -m 1 {saved}`."))
    })
}
