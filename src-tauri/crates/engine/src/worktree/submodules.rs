//! A commit carries no file of a submodule, so an edit in one would pass the checks and then be missing.

use std::collections::BTreeMap;
use std::path::Path;

use tripdeck_agents::Tail;
use tripdeck_git::{ObjectId, Submodule, TreeId};
use tripdeck_protocol::text::listed_briefly;

use super::hooks::{run_git, run_git_as_user};
use super::{WorkdirCheckout, Worktree, junk};
use crate::exec::sandbox::{Job, Use};
use crate::exec::{AttemptLog, Flow, Halt};
use crate::run::Lane;
use crate::run::records::SubmoduleTrees;
use crate::sys::Result;
use crate::sys::files::{self, Durability};

/// Notes what the submodules have before a turn, since that may be the user's or set-up's.
pub fn watch(worktree: &Worktree) -> Result<()> {
    let mut trees = BTreeMap::new();
    for submodule in Submodule::all_in(&worktree.checkout)? {
        trees.insert(submodule.path.clone(), submodule.snapshot()?);
    }
    if trees.is_empty() { Ok(()) } else { worktree.lane.store.put(&SubmoduleTrees(trees)) }
}

/// Saves and undoes what has changed in them since, except in the user's own checkout. Returns feedback.
///
/// New files count only if the turn `builds`; a test may leave some.
pub fn undo_edits(worktree: &Worktree, builds: bool, log: Option<&AttemptLog>) -> Result<Option<String>> {
    let lane = &worktree.lane;
    let Some(SubmoduleTrees(before)) = lane.store.get()? else { return Ok(None) };
    let mut edited = Vec::new();
    for submodule in Submodule::all_in(&worktree.checkout)? {
        let now = submodule.snapshot()?;
        let Some(before) = before.get(&submodule.path).filter(|before| **before != now) else { continue };
        let changes = submodule.changes(before, &now)?.into_iter();
        let meant =
            changes.filter(|change| !change.added || (builds && !junk::is_cached_bytecode(&change.path)));
        edited.extend(meant.map(|change| format!("{}/{}", submodule.path, change.path)));
        if !lane.is_in_place() {
            let patch = lane.run.store.saved().new_patch("submodule");
            files::write_with(&patch, Durability::OnDisk, |file| {
                Ok(submodule.write_patch(before, &now, file)?)
            })?;
            if let Some(log) = log {
                log.saved(&patch);
            }
            submodule.restore(before)?;
        }
    }
    lane.store.remove::<SubmoduleTrees>()?;
    if edited.is_empty() {
        return Ok(None);
    }
    let edited = listed_briefly(&edited);
    Ok(Some(format!(
        "{edited} changed inside a submodule, and no commit of this repository would carry that."
    )))
}

/// Checks the submodules out at the commits that are staged.
pub fn update(checkout: &WorkdirCheckout) -> Flow {
    let WorkdirCheckout { worktree, git, .. } = checkout;
    if !git.path.join(".gitmodules").exists() {
        return Ok(());
    }
    while let Some(output) = fetch_and_check_out(checkout)? {
        // A commit that the user has not pushed yet is only in the primary checkout's submodule.
        let tree = git.staged_tree()?;
        let mut has_more = false;
        for submodule in Submodule::all_in(git)? {
            if let Some(commit) = worktree.objects.entry(&tree, &submodule.path) {
                has_more |= submodule.take_commit(&commit, &worktree.lane.git.root)?;
            }
        }
        if !has_more {
            return Err(Halt::blocked(format!(
                "The submodules could not be checked out:\n{output}\nFix that, then resume."
            )));
        }
    }
    Ok(())
}

/// With the user's keys only where the addresses are the base's, and no `.git` of an agent's could name a program.
fn fetch_and_check_out(checkout: &WorkdirCheckout) -> Flow<Option<String>> {
    let WorkdirCheckout { worktree, git, .. } = checkout;
    let Worktree { executor, lane, objects, .. } = *worktree;
    let declared = files::read(&git.path.join(".gitmodules"))?;
    if declared == objects.file(&*lane.diff_base()?, ".gitmodules") && Submodule::are_all_linked(git)? {
        return run_git_as_user(executor, git, git.submodules_command(), "");
    }

    let mut program = executor.launcher.prepare(git.submodules_command(), &git.path, Job::default())?;
    let history = git.modules_dir()?;
    files::make_dir(&history)?;
    executor.launcher.checkouts.add(&mut program, lane, git, Use::Hook)?;
    program.sandbox.writable([history]);
    program.sandbox.readable([&git.excludes]);
    let Some(output) = run_git(executor, &program, "")? else { return Ok(None) };
    let refusals = &executor.launcher.refusals;
    let lacks = refusals.of(&program, Some(&output), &Tail::default())?;
    refusals.ask(&lacks, "the submodules could not be checked out", &output, None)?;
    Ok(Some(output))
}

/// The user's rebase or merge leaves a submodule at its old commit. That is no edit, and would undo the base's.
///
/// Returns `now` with those submodules brought up to `start`.
pub fn update_lagging(worktree: &Worktree, start: &TreeId, now: TreeId) -> Flow<TreeId> {
    let objects = &worktree.objects;
    let mut paths = objects.changed_paths(start, &now)?;
    paths.retain(|path| objects.is_submodule(start, path) && objects.is_submodule(&now, path));
    if paths.is_empty() {
        return Ok(now);
    }
    let history = objects.history(&worktree.accepted(), &worktree.lane.base)?;
    let earlier: Vec<_> = history.iter().filter_map(|commit| commit.parent.as_ref()).collect();
    paths
        .retain(|path| earlier.iter().any(|commit| objects.entry(commit, path) == objects.entry(&now, path)));
    let updated = objects.with_paths_of(&now, &paths, start)?;
    if updated != now {
        worktree.checkout.stage_tree(&updated)?;
        update(&WorkdirCheckout::of(worktree))?;
    }
    Ok(updated)
}

/// A commit that the user made in one of the worktree's submodules is nowhere else yet. If the change between
/// two trees points to one, another checkout's submodule gets it.
pub fn give_commits(lane: &Lane, from: &ObjectId, to: &ObjectId, checkout: &Path) -> Result<()> {
    if !lane.has_worktree() {
        return Ok(());
    }
    for submodule in Submodule::all_in(&lane.checkout()?)? {
        let [before, after] = [from, to].map(|tree| lane.git.objects.entry(tree, &submodule.path));
        if let Some(commit) = &after
            && after != before
        {
            submodule.give_commit(commit, checkout, &lane.landed_ref())?;
        }
    }
    Ok(())
}
