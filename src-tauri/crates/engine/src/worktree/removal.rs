//! Removes a run's worktrees, and loses nothing: the branch, the run's records, uncommitted work and whatever else
//! cannot be made again all stay. Each step can be repeated.

use std::path::PathBuf;

use tripdeck_git::{Checkout, TreeId, folders};

use super::irreplaceable::{self, kept_files, kept_modules};
use super::{restoration, scratch, submodules};
use crate::run::records::{Finish, Removal};
use crate::run::{DocumentPlace, Lane, Run, Store, history};
use crate::sys::{Problem, Result, fail_points, files};

/// What a rebase has yet to do is in the worktree alone, and it could not end if its branch had moved.
pub fn check_no_rebase(lane: &Lane) -> Result<()> {
    if !matches!(lane.bare_checkout(lane.worktree.clone()).unfinished_operation(), Ok(Some("rebase"))) {
        return Ok(());
    }
    Err(Problem::refused(format!("A rebase is unfinished in {}.", lane.worktree.display()))
        .hint("Finish it, or run `git rebase --abort` there."))
}

/// Needs the run's lock.
pub fn remove_all(run: &Run) -> Result<Removal> {
    let lanes = run.lanes();
    lanes.iter().try_for_each(check_no_rebase)?;
    if lanes.iter().any(restoration::is_unfinished) {
        restoration::restore_all(run)?;
    }
    run.preview().end()?;
    run.set_taken_over(false)?;
    run.make_state_private()?;
    run.documents().copy()?;
    let mut all = Removal::default();
    for lane in &lanes {
        scratch::remove(lane)?;
        let Removal { saved_ref, kept } = remove(lane)?;
        all.saved_ref = all.saved_ref.or(saved_ref);
        all.kept.extend(lane.prefixed(&kept));
    }
    Ok(all)
}

fn remove(lane: &Lane) -> Result<Removal> {
    let finish = lane.finish()?;
    let mut removal = finish.removed.clone().unwrap_or_default();
    let mut moves = Vec::new();
    if lane.has_worktree() {
        moves = prepare(lane, &mut removal)?;
    } else if !files::entries(&lane.worktree)?.is_empty() {
        return Err(tripdeck_git::Error::NotAWorktree(lane.worktree.clone()).into());
    } else if let Some(modules) = lane.git.worktrees().orphaned_modules(&lane.worktree) {
        moves.push((modules, kept_modules(lane)));
    }
    lane.store.put(&Finish { removed: Some(removal.clone()), ..finish })?;
    for (from, to) in &moves {
        let is_submodule = from.join(".git").is_file();
        folders::relocate(from, to)?;
        // Should this be cut short, a missing folder would read as the submodule's deletion.
        if is_submodule {
            files::make_dir(from)?;
        }
        fail_points::reach("moved", from);
    }
    let _lock = Store::lock_worktrees(&lane.git.common_dir)?;
    lane.git.worktrees().remove(&lane.worktree)?;
    fail_points::reach("removed", &lane.worktree);
    Ok(removal)
}

/// Saves what git can hold, and returns what else must be moved out of the worktree, each with where to.
fn prepare(lane: &Lane, removal: &mut Removal) -> Result<Vec<(PathBuf, PathBuf)>> {
    // As in the user's own checkout, a repository that they have made in it stays whole.
    let checkout = Checkout { is_users: true, ..lane.checkout()? };
    let tree = save_uncommitted(lane, &checkout, removal)?;
    let mut paths = irreplaceable::find(lane, &tree)?;
    let keeps_submodule =
        paths.iter().any(|path| lane.git.objects.is_submodule(&tree, &path.to_string_lossy()));
    for path in irreplaceable::listed(&paths) {
        if !removal.kept.contains(&path) {
            removal.kept.push(path);
        }
    }
    paths.extend(irreplaceable::doubtful(lane, &paths)?);
    if let Ok(tip) = lane.tip() {
        let base = lane.diff_base()?;
        submodules::give_commits(lane, &base, &tip, &lane.git.root)?;
    }
    let mut moves: Vec<_> =
        paths.iter().map(|path| (lane.worktree.join(path), kept_files(lane).join(path))).collect();
    let modules = checkout.modules_dir()?;
    if modules.exists() && (keeps_submodule || tripdeck_git::has_submodule_commits(&checkout)?) {
        moves.push((modules, kept_modules(lane)));
    }
    Ok(moves)
}

/// Keeps what no commit has under a ref, and returns the tree of the worktree's files.
fn save_uncommitted(lane: &Lane, checkout: &Checkout, removal: &mut Removal) -> Result<TreeId> {
    let objects = &lane.git.objects;
    checkout.seed_index()?;
    // It fails in the middle of a conflict, whose sides are commits anyway.
    let staged = checkout.staged_tree().ok();
    checkout.see_all_files()?;
    let files = checkout.snapshot()?;
    let (on, head) = checkout.head()?;
    let is_on_branch = on.as_deref() == lane.branch_name();
    if lane.branch_tip().is_ok() {
        history::catch_up(lane)?;
    }
    let accepted = if lane.is_private() { lane.tip()? } else { head.clone() };
    let accepted_tree = objects.tree_of(&accepted)?;
    let tree = match lane.run.kind.documents {
        DocumentPlace::Committed => files.clone(),
        DocumentPlace::Worktree | DocumentPlace::Workspace => lane.with_documents_of(&files, &accepted)?,
    };
    let known = [&objects.tree_of(&head)?, &accepted_tree, &tree, &files];
    let staged = staged.filter(|staged| !known.contains(&staged));
    if tree == accepted_tree && is_on_branch && staged.is_none() {
        return Ok(files);
    }

    let saved = lane.own_ref("saved");
    let mut parents = vec![accepted];
    if !is_on_branch {
        parents.push(head.clone());
    }
    if let Some(staged) = staged {
        parents.push(objects.commit(&staged, &[&head], "What was staged")?);
    }
    // What an earlier removal saved may never have been put back.
    parents.extend(lane.git.refs.get(&saved));
    parents.dedup();
    let message = format!("Keep the uncommitted work of {}", lane.run.name());
    objects.save(&saved, &tree, &parents.iter().collect::<Vec<_>>(), &message)?;
    removal.saved_ref = Some(saved);
    Ok(files)
}
