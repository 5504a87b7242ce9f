//! What lies in a run's worktrees and is in no commit, found without changing anything there.

use std::path::Path;

use tripdeck_git::{Checkout, Repository as Git, TreeId};

use super::{Lane, Run};
use crate::sys::{Result, files};

/// The tree of the files in the worktree.
pub fn present_tree(lane: &Lane) -> Result<TreeId> {
    let checkout = lane.checkout()?;
    let name = format!("tripdeck-look-{}-{:?}", std::process::id(), std::thread::current().id());
    let index = checkout.git_dir()?.join(name);
    let checkout = Checkout { is_users: true, index: Some(index.clone()), ..checkout };
    let tree = checkout.seed_index().and_then(|()| checkout.snapshot());
    files::remove(&index)?;
    Ok(tree?)
}

/// In all of its own worktrees, as far as those are there.
pub fn paths(run: &Run) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for lane in run.lanes() {
        all.extend(paths_in(&lane)?);
    }
    Ok(all)
}

/// Each with the lane's prefix.
pub fn paths_in(lane: &Lane) -> Result<Vec<String>> {
    if lane.is_in_place() || !lane.has_worktree() {
        return Ok(Vec::new());
    }
    let listed = Git::uncommitted(&lane.worktree, Some(&lane.store.excludes()))?;
    let mut paths: Vec<String> = listed.into_iter().map(|(path, _)| path).collect();
    if paths.is_empty() {
        return Ok(paths);
    }
    // Git also lists a file that it would merely store with other line ends.
    let (_, head) = lane.bare_checkout(lane.worktree.clone()).head()?;
    let present = present_tree(lane)?;
    let changed = lane.git.objects.changed_paths(&head, &present)?;
    paths.retain(|path| changed.binary_search(path).is_ok() || lane.worktree.join(path).is_dir());
    let mut uncounted = lane.never_committed()?;
    uncounted.extend(lane.run.preview().leftovers(lane)?);
    paths.retain(|path| !uncounted.iter().any(|other| Path::new(path).starts_with(other)));
    Ok(lane.prefixed(&paths))
}
