//! The latest commits, each with the change that it made.

use crate::{Commit, CommitId, Repository, Result, TreeId};

pub struct RecentCommit {
    pub commit: Commit,
    pub from: TreeId,
    pub to: TreeId,
}

/// Newest first. As in `git log -p`, a merge has no change of its own, and is left out. So is the commit at which a
/// shallow clone ends, since what it changed is not known.
pub fn recent_commits(git: &Repository, tip: &CommitId, most: u32) -> Result<Vec<RecentCommit>> {
    let ids =
        git.git().run(["rev-list", "--no-merges", &format!("--max-count={most}"), tip.as_str(), "--"])?;
    let cut_off = std::fs::read_to_string(git.common_dir.join("shallow")).unwrap_or_default();
    let objects = &git.objects;
    let read = |id: &str| {
        let commit = objects.read_commit(&CommitId::new(id))?;
        let from = match &commit.parent {
            Some(parent) => objects.tree_of(parent)?,
            None => TreeId::new(objects.library()?.treebuilder(None)?.write()?),
        };
        Ok(RecentCommit { from, to: objects.tree_of(&commit.id)?, commit })
    };
    ids.lines().filter(|id| !cut_off.contains(id)).map(read).collect()
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    /// The paths that each commit changed.
    fn changes(root: &std::path::Path, most: u32) -> Vec<String> {
        let git = Repository::discover(root).unwrap();
        let commits = recent_commits(&git, &git.resolve("HEAD").unwrap(), most).unwrap();
        let paths = |it: &RecentCommit| git.objects.changed_paths(&it.from, &it.to).unwrap().join(" ");
        let mut all: Vec<String> = commits.iter().map(paths).collect();
        all.sort();
        all
    }

    #[test]
    fn each_change_is_listed_once_and_a_shallow_clones_end_is_no_change() {
        let shop = Shop::new("touch a");
        shop.sh("add() { touch $1; git add $1; git commit -qm $1; }
            git checkout -qb side; add b; git checkout -q main; add c; git merge -q --no-edit side; add d; add e
            git clone -q --depth 2 file://$PWD shallow");

        assert_eq!(changes(&shop.root, 200), ["a", "b", "c", "d", "e"]);
        assert_eq!(changes(&shop.root, 2), ["d", "e"]);
        assert_eq!(changes(&shop.root.join("shallow"), 200), ["e"]);
    }
}
