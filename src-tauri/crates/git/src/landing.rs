//! Merges in a checkout of the user's, where nothing of theirs may be lost.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::checkout::NO_HOOKS;
use crate::command::Git;
use crate::worktrees::unfinished_operation;
use crate::{Error, Objects, Result};

/// An editor or a prompt may hold the index for a moment.
const INDEX_PATIENCE: Duration = Duration::from_secs(2);

/// A merge into the branch that a checkout is on.
pub struct Landing<'a> {
    /// The commit that the branch is at.
    pub base: &'a str,
    /// The tree that it must have afterwards.
    pub tree: &'a str,
    /// The second parent of a merge commit. Without one, the commit is a plain one.
    pub history: Option<&'a str>,
    pub message: &'a str,
}

impl Landing<'_> {
    /// Makes the commit with the user's hooks and signing, or changes nothing.
    ///
    /// Nothing may be staged there, and no file that the merge touches may have edits.
    pub fn commit_in(&self, checkout: &Path, objects: &Objects) -> Result<String> {
        let git_dir = Git::new(checkout).run(["rev-parse", "--absolute-git-dir"])?;
        let git_dir = Path::new(&git_dir);
        if let Some(what) = unfinished_operation(git_dir) {
            return Err(refused(format!("a {what} is unfinished in {}", checkout.display())));
        }
        let git = || {
            let since = Instant::now();
            while git_dir.join("index.lock").exists() && since.elapsed() < INDEX_PATIENCE {
                std::thread::sleep(Duration::from_millis(20));
            }
            Git::new(checkout)
        };
        let merge = ["merge", "--quiet", "--no-autostash", "--no-overwrite-ignore", "--no-edit"];
        let message = ["--cleanup=whitespace", "--message", self.message];
        let merged = match self.history {
            Some(tip) => {
                git().run([&merge[..], &["--no-ff", "--no-squash", "--commit"], &message, &[tip]].concat())
            }
            None => {
                let commit = objects.stand_in(self.tree, &[self.base])?;
                // That commit only carries the tree, and is never part of the branch.
                git()
                    .run([&merge[..], &["--squash", "--ff", "--no-verify-signatures", &commit]].concat())
                    .and_then(|_| git().run([&["commit", "--quiet"], &message[..]].concat()))
            }
        };
        let head = git().run(["rev-parse", "HEAD"])?;
        // A post-commit hook may have added commits of its own.
        let made = objects.history(&head, self.base)?.pop();
        let fault = match (merged, made) {
            (Err(error), _) => error,
            (Ok(_), None) => return Err(refused("it made no commit".to_owned())),
            (Ok(_), Some(commit)) => {
                let altered = objects.changed_paths(self.tree, &commit.id)?;
                if altered.is_empty() {
                    return Ok(commit.id);
                }
                let parent = commit.parent.as_deref().unwrap_or(self.base);
                git().run(["reset", "--quiet", "--soft", parent])?;
                refused(format!(
                    "the commit was not what had been reviewed, and is taken back. A hook changed {}",
                    altered.join(", ")
                ))
            }
        };
        self.unstage(objects, git).and(Err(fault))
    }

    /// Takes back the merge's own files. Any other that a hook has staged may be the user's, and is only unstaged.
    fn unstage(&self, objects: &Objects, git: impl Fn() -> Git) -> Result<()> {
        let own: BTreeSet<String> = objects.changed_paths(self.base, self.tree)?.into_iter().collect();
        let mut staged = git().list(["diff", "--cached", "--name-only", "--no-renames", "-z"])?;
        if staged.is_empty() {
            return Ok(());
        }
        staged.retain(|path| own.contains(path));
        for some in staged.chunks(500) {
            let restore = ["restore", "--quiet", "--no-recurse-submodules", "--staged", "--worktree", "--"];
            git()
                .with(["--literal-pathspecs"])
                .with(NO_HOOKS)
                .run(restore.into_iter().chain(some.iter().map(String::as_str)))?;
        }
        git().run(["reset", "--quiet"]).map(drop)
    }
}

fn refused(output: String) -> Error {
    Error::Failed { command: "merge".to_owned(), output, code: 1 }
}

/// What lies in a checkout, unknown to the tree `from`, where the tree `to` has or needs something else.
///
/// Git overwrites these without a word if they are ignored, even when it is told not to.
pub fn in_the_way(checkout: &Path, objects: &Objects, from: &str, to: &str) -> Result<Vec<String>> {
    let mut found = BTreeSet::new();
    for change in objects.changes(from, to)? {
        let path = change.path;
        if !change.added {
            // Git empties the folder of a submodule that becomes a file.
            if objects.is_submodule(from, &path) && objects.file(to, &path).is_some() {
                untracked_below(checkout, objects, from, &path, &mut found)?;
            }
            continue;
        }
        for end in path.match_indices('/').map(|(end, _)| end).chain([path.len()]) {
            let part = &path[..end];
            let Ok(there) = checkout.join(part).symlink_metadata() else { break };
            if !there.is_dir() {
                if objects.entry(from, part).is_none() {
                    found.insert(part.to_owned());
                }
                break;
            }
            if part == path && !objects.is_submodule(to, part) {
                untracked_below(checkout, objects, from, part, &mut found)?;
            }
        }
    }
    Ok(found.into_iter().collect())
}

fn untracked_below(
    checkout: &Path,
    objects: &Objects,
    tree: &str,
    path: &str,
    found: &mut BTreeSet<String>,
) -> Result<()> {
    let place = checkout.join(path);
    let Ok(there) = place.symlink_metadata() else { return Ok(()) };
    let is_tracked = objects.entry(tree, path).is_some();
    if !there.is_dir() {
        found.extend((!is_tracked).then(|| path.to_owned()));
        return Ok(());
    }
    for entry in fs::read_dir(&place).map_err(Error::at(&place))? {
        if !is_tracked {
            found.insert(path.to_owned());
            break;
        }
        let name = entry.map_err(Error::at(&place))?.file_name();
        untracked_below(checkout, objects, tree, &format!("{path}/{}", name.to_string_lossy()), found)?;
    }
    Ok(())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn whatever_a_checkout_would_overwrite_is_found_even_if_it_is_ignored() {
        let shop = Shop::new("mkdir src; echo 1 > src/a; echo 1 > file");
        let start = shop.tree("HEAD", "true");
        for (change, mine, expected) in [
            ("echo 1 > new", "echo mine > new", &["new"][..]),
            ("ln -s . deps", "mkdir -p deps/a; echo mine > deps/a/b", &["deps"]),
            ("mkdir out; echo 1 > out/a", "echo mine > out", &["out"]),
            ("mkdir out; echo 1 > out/a", "ln -s src out", &["out"]),
            ("rm -r src; echo 1 > src", "echo mine > src/local", &["src/local"]),
            ("mkdir out; echo 1 > out/a", "mkdir out; echo mine > out/b", &[]),
            ("rm file; mkdir file; echo 1 > file/a", "true", &[]),
            ("echo 1 > empty", "mkdir empty", &[]),
        ] {
            let tree = shop.tree("HEAD", change);
            shop.tree("HEAD", "true");
            shop.sh(mine);
            assert_eq!(in_the_way(&shop.root, &shop.objects, &start, &tree).unwrap(), expected, "{change}");
        }
    }

    #[test]
    fn a_commit_that_a_hook_adds_to_is_taken_back_and_the_users_edits_stay() {
        for ending in ["true", "false"] {
            let shop = Shop::new("echo 1 > mine; echo 1 > gone");
            let tree = shop.tree("HEAD", "echo 1 > new; rm gone");
            let base = shop.sh("git reset -q --hard; git rev-parse HEAD");
            shop.sh(&format!(
                "echo 2 > mine; echo 1 > draft; mkdir .git/hooks; cd .git/hooks
                 echo 'echo x >> ../runs; echo 2 > new; git add --all; {ending}' > pre-commit; chmod +x pre-commit"
            ));

            let landing = Landing { base: &base, tree: &tree, history: None, message: "Land" };
            landing.commit_in(&shop.root, &shop.objects).unwrap_err();

            assert_eq!(shop.sh("git rev-parse HEAD"), base);
            assert_eq!(shop.sh("git status --short; cat mine gone ../runs"), " M mine\n?? draft\n2\n1\nx");
        }
    }
}
