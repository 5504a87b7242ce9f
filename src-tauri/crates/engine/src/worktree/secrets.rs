//! Finds the values of known secrets in code that is about to be committed.

use tripdeck_git::{CommitId, ObjectId};

use super::Worktree;
use crate::sys::Result;

/// Of the files that are searched for a value which the project has anyway.
const LARGEST_SEARCHED: u64 = 1024 * 1024;

/// Those of `paths` that have one in `tree`. A value that a commit in `public` has, such as an example's, is no secret.
pub fn find(
    worktree: &Worktree,
    tree: &ObjectId,
    paths: &[String],
    public: &[CommitId],
) -> Result<Vec<String>> {
    let secrets = &worktree.executor.masks.documents;
    let objects = &worktree.objects;
    if secrets.is_empty() {
        return Ok(Vec::new());
    }
    let found_in = |tree: &ObjectId, path: &str| {
        let content = objects.file(tree, path).unwrap_or_default();
        [secrets.found_in(path), secrets.found_in(&String::from_utf8_lossy(&content))].concat()
    };
    let mut leaks: Vec<(&String, &str)> = paths
        .iter()
        .flat_map(|path| found_in(tree, path).into_iter().map(move |value| (path, value)))
        .collect();
    for commit in public {
        let files = if leaks.is_empty() { Vec::new() } else { objects.files(commit, |_| true)? };
        for (path, _) in files.iter().filter(|(_, id)| objects.size(id) <= Some(LARGEST_SEARCHED)) {
            let known = found_in(commit, path);
            leaks.retain(|(_, value)| !known.contains(value));
        }
    }
    let mut paths: Vec<String> = leaks.into_iter().map(|(path, _)| secrets.mask(path)).collect();
    paths.dedup();
    Ok(paths)
}
