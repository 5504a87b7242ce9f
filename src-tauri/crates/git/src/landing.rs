//! Merges in a checkout of the user's, where nothing of theirs may be lost.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::command::Git;
use crate::repository::commit_as_user;
use crate::worktrees::unfinished_operation;
use crate::{Commit, CommitId, Error, ObjectId, Objects, Result, TreeId, folders};

/// An editor or a prompt may hold the index for a moment.
const INDEX_PATIENCE: Duration = Duration::from_secs(2);

/// A merge into the branch that a checkout is on.
pub struct Landing<'a> {
    pub checkout: &'a Path,
    pub objects: &'a Objects,
    pub branch: &'a str,
    /// The commit that the branch is at.
    pub base: &'a CommitId,
    /// The tree that it must have afterwards.
    pub tree: &'a TreeId,
    /// The second parent of a merge commit. Without one, the commit is a plain one.
    pub history: Option<&'a CommitId>,
    pub message: &'a str,
    /// Where a file goes that is about to be set back, if neither side of the merge has it so.
    pub rescued: &'a Path,
}

/// Runs the hooks of a merge, which git itself would run with the user's rights from the files that it has just merged.
///
/// The error is what a hook has said.
pub trait MergeHooks {
    /// Whether the user has any.
    fn exist(&self) -> bool;

    fn run(&self, name: &str, arguments: &[&str]) -> std::result::Result<(), String>;

    /// The message as `prepare-commit-msg` and `commit-msg` leave it.
    fn pass_message(&self, message: &str, source: &str) -> std::result::Result<String, String>;
}

impl Landing<'_> {
    /// Makes the commit with the user's hooks and signing, or changes nothing.
    ///
    /// Nothing may be staged there, and no file that the merge touches may have edits.
    pub fn commit(&self, hooks: &dyn MergeHooks) -> Result<CommitId> {
        let git_dir = self.git_dir()?;
        if let Some(what) = unfinished_operation(&git_dir) {
            return Err(refused(format!("a {what} is unfinished in {}", self.checkout.display())));
        }
        let fault = match self.land(&git_dir, hooks) {
            Ok(commit) => return Ok(commit),
            Err(fault) => fault,
        };

        let own = self.objects.changed_paths(self.base, self.tree)?;
        let mut staged = patient_git(self.checkout, &git_dir).list(STAGED)?;
        // Without hooks, a file that neither side has is one that the user has staged just now.
        staged.retain(|path| {
            own.binary_search(path).is_ok() && (hooks.exist() || self.is_known(path).unwrap_or(true))
        });
        self.set_back(&git_dir, &staged)?;
        if hooks.exist() {
            // Any other file that a hook has staged may be the user's, and is only unstaged.
            patient_git(self.checkout, &git_dir).run(["reset", "--quiet"])?;
        }
        Err(fault)
    }

    /// Clears up after a merge that began at one time and was cut short at another. Returns its commit, if it made one.
    ///
    /// What was written later is the user's, and stays.
    pub fn recover(&self, life: std::ops::RangeInclusive<SystemTime>) -> Result<Option<CommitId>> {
        let git_dir = self.git_dir()?;
        let was_written = |path: &Path| {
            path.symlink_metadata().and_then(|found| found.modified()).is_ok_and(|time| life.contains(&time))
        };
        let branch = Git::new(self.checkout).run(["rev-parse", "--git-path", &self.head_ref()?])?;
        let locks = [git_dir.join("index"), git_dir.join("HEAD"), self.checkout.join(branch)];
        for lock in locks.map(|path| path.with_added_extension("lock")) {
            if was_written(&lock) {
                folders::remove(&lock)?;
            }
        }

        if let Some(commit) = self.first_commit()? {
            return Ok((self.objects.tree_of(&commit.id)? == *self.tree).then_some(commit.id));
        }
        if self.head()? != *self.base {
            return Ok(None);
        }

        let mut own = self.objects.changed_paths(self.base, self.tree)?;
        self.run_on(&git_dir, &["reset", "--quiet", "--"], &own)?;
        own.retain(|path| {
            let file = self.checkout.join(path);
            was_written(&file) || file.symlink_metadata().is_err()
        });
        self.set_back(&git_dir, &own)?;
        for name in ["MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "SQUASH_MSG", "AUTO_MERGE"] {
            if was_written(&git_dir.join(name)) {
                folders::remove(&git_dir.join(name))?;
            }
        }
        Ok(None)
    }

    /// The commit is made on no branch. Git then fast-forwards to it, which it refuses if the branch has moved.
    fn land(&self, git_dir: &Path, hooks: &dyn MergeHooks) -> Result<CommitId> {
        self.check_unmoved()?;
        let message = if hooks.exist() { self.pass_hooks(git_dir, hooks)? } else { self.message.to_owned() };
        let lines: Vec<&str> = message.trim().lines().map(str::trim_end).collect();
        let parents: Vec<&CommitId> = [self.base].into_iter().chain(self.history).collect();
        let commit = commit_as_user(self.checkout, self.tree, &parents, ["-m", &lines.join("\n")])?;

        self.check_unmoved()?;
        let options = ["--ff-only", "--no-squash", "--commit", "--no-verify-signatures", commit.as_str()];
        patient_git(self.checkout, git_dir).run([&MERGE[..], &options].concat())?;
        // As in git, a hook that runs after the fact stops nothing.
        let _ = if self.history.is_some() {
            hooks.run("post-merge", &["0"])
        } else {
            hooks.run("post-commit", &[])
        };
        Ok(commit)
    }

    /// Stages the merge, as hooks expect to find it. Returns the message as they leave it.
    fn pass_hooks(&self, git_dir: &Path, hooks: &dyn MergeHooks) -> Result<String> {
        let git = || patient_git(self.checkout, git_dir);
        let (check, source) = if let Some(tip) = self.history {
            git().run([&MERGE[..], &["--no-ff", "--no-squash", "--no-commit", tip.as_str()]].concat())?;
            ("pre-merge-commit", "merge")
        } else {
            // That commit only carries the tree, and is never part of the branch.
            let commit = self.objects.stand_in(self.tree, &[self.base])?;
            git().run(
                [&MERGE[..], &["--squash", "--ff", "--no-verify-signatures", commit.as_str()]].concat(),
            )?;
            let _ = hooks.run("post-merge", &["1"]);
            ("pre-commit", "message")
        };
        hooks.run(check, &[]).map_err(refused)?;
        let message = hooks.pass_message(self.message, source).map_err(refused)?;

        let altered = self.objects.changed_paths(self.tree, &TreeId::new(git().run(["write-tree"])?))?;
        if !altered.is_empty() {
            return Err(refused(format!(
                "the commit would not be what has been reviewed. A hook changed {}",
                altered.join(", ")
            )));
        }
        git().run(["merge", "--quit"])?;
        folders::remove(&git_dir.join("SQUASH_MSG"))?;
        Ok(message)
    }

    fn check_unmoved(&self) -> Result<()> {
        let is_on_branch = self.head_ref()?.strip_prefix("refs/heads/") == Some(self.branch);
        if is_on_branch && self.head()? == *self.base { Ok(()) } else { Err(moved()) }
    }

    fn git_dir(&self) -> Result<PathBuf> {
        Git::new(self.checkout).run(["rev-parse", "--absolute-git-dir"]).map(PathBuf::from)
    }

    fn head(&self) -> Result<CommitId> {
        Git::new(self.checkout).run(["rev-parse", "HEAD"]).map(CommitId::new)
    }

    fn head_ref(&self) -> Result<String> {
        Git::new(self.checkout).run(["rev-parse", "--symbolic-full-name", "HEAD"])
    }

    /// The one on top of the base. A post-commit hook may have added more.
    fn first_commit(&self) -> Result<Option<Commit>> {
        Ok(self.objects.history(&self.head()?, self.base)?.pop())
    }

    /// Makes some of the merge's files as they were before it.
    fn set_back(&self, git_dir: &Path, paths: &[String]) -> Result<()> {
        let mut earlier = Vec::new();
        // Last first, so that a folder is empty when a file is to take its place.
        for path in paths.iter().rev() {
            let file = self.checkout.join(path);
            if file.symlink_metadata().is_ok_and(|found| found.is_file()) && !self.is_known(path)? {
                folders::relocate(&file, &self.rescued.join(path))?;
            }
            if self.objects.file(self.base, path).is_some() || self.objects.is_submodule(self.base, path) {
                earlier.push(path.clone());
            } else if file.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                folders::remove(&file)?;
                let above = file.ancestors().skip(1).take_while(|folder| *folder != self.checkout);
                above.take_while(|folder| fs::remove_dir(folder).is_ok()).count();
            }
        }
        self.run_on(git_dir, &["reset", "--quiet", "--"], paths)?;
        self.run_on(git_dir, &["restore", "--quiet", "--no-recurse-submodules", "--worktree", "--"], &earlier)
    }

    /// Whether a file is as one side of the merge has it.
    fn is_known(&self, path: &str) -> Result<bool> {
        let content = ObjectId::new(Git::new(self.checkout).run(["hash-object", "--", path])?);
        let sides = [self.objects.entry(self.base, path), self.objects.entry(self.tree, path)];
        Ok(sides.contains(&Some(content)))
    }

    fn run_on(&self, git_dir: &Path, command: &[&str], paths: &[String]) -> Result<()> {
        for some in paths.chunks(500) {
            let git = patient_git(self.checkout, git_dir);
            let arguments = command.iter().copied().chain(some.iter().map(String::as_str));
            git.with(["--literal-pathspecs"]).run(arguments)?;
        }
        Ok(())
    }
}

const MERGE: [&str; 5] = ["merge", "--quiet", "--no-autostash", "--no-overwrite-ignore", "--no-edit"];
const STAGED: [&str; 5] = ["diff", "--cached", "--name-only", "--no-renames", "-z"];

fn patient_git(checkout: &Path, git_dir: &Path) -> Git {
    let since = Instant::now();
    while git_dir.join("index.lock").exists() && since.elapsed() < INDEX_PATIENCE {
        std::thread::sleep(Duration::from_millis(20));
    }
    Git::new(checkout)
}

fn moved() -> Error {
    refused("the branch has moved".to_owned())
}

fn refused(output: String) -> Error {
    Error::Failed { command: "merge".to_owned(), output, code: 1 }
}

/// What lies in a checkout, unknown to the tree `from`, where the tree `to` has or needs something else.
///
/// Git overwrites these without a word if they are ignored, even when it is told not to.
pub fn in_the_way(checkout: &Path, objects: &Objects, from: &ObjectId, to: &ObjectId) -> Result<Vec<String>> {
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
    tree: &ObjectId,
    path: &str,
    found: &mut BTreeSet<String>,
) -> Result<()> {
    let place = checkout.join(path);
    let Ok(there) = place.symlink_metadata() else { return Ok(()) };
    let is_tracked = objects.entry(tree, path).is_some();
    if !there.is_dir() {
        if !is_tracked {
            found.insert(path.to_owned());
        }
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

    struct AddsAll<'a> {
        shop: &'a Shop,
        passes: bool,
    }

    impl MergeHooks for AddsAll<'_> {
        fn exist(&self) -> bool {
            true
        }

        fn run(&self, name: &str, _: &[&str]) -> std::result::Result<(), String> {
            if name == "pre-commit" {
                self.shop.sh("echo x >> ../runs; echo 2 > new; git add --all");
            }
            self.passes.then_some(()).ok_or_else(|| "No.".to_owned())
        }

        fn pass_message(&self, message: &str, _: &str) -> std::result::Result<String, String> {
            Ok(message.to_owned())
        }
    }

    #[test]
    fn a_commit_that_a_hook_adds_to_is_not_made_and_the_users_edits_stay() {
        for passes in [true, false] {
            let shop = Shop::new("echo 1 > mine; echo 1 > gone");
            let tree = shop.tree("HEAD", "echo 1 > new; rm gone");
            let base = CommitId::new(shop.sh("git reset -q --hard; git rev-parse HEAD"));
            shop.sh("echo 2 > mine; echo 1 > draft");

            let rescued = shop.root.join("../rescued");
            landing(&shop, &base, &tree, &rescued).commit(&AddsAll { shop: &shop, passes }).unwrap_err();

            assert_eq!(shop.sh("git rev-parse HEAD"), base.as_str());
            assert_eq!(shop.sh("cat ../rescued/new"), "2");
            assert_eq!(shop.sh("git status --short; cat mine gone ../runs"), " M mine\n?? draft\n2\n1\nx");
        }
    }

    /// The user acts while the message is judged, which is the last moment before the commit.
    struct Meanwhile<'a>(&'a Shop, &'a str);

    impl MergeHooks for Meanwhile<'_> {
        fn exist(&self) -> bool {
            true
        }

        fn run(&self, _: &str, _: &[&str]) -> std::result::Result<(), String> {
            Ok(())
        }

        fn pass_message(&self, message: &str, _: &str) -> std::result::Result<String, String> {
            self.0.sh(self.1);
            Ok(message.to_owned())
        }
    }

    #[test]
    fn a_commit_or_a_switch_of_the_users_in_the_middle_of_a_merge_stays_as_it_is() {
        for (act, subject) in
            [("echo 2 > mine; git commit -qm Mine mine", "Mine"), ("git switch -qc other", "Base")]
        {
            let shop = Shop::new("echo 1 > mine");
            let tree = shop.tree("HEAD", "echo 1 > new");
            let base = CommitId::new(
                shop.sh("git reset -q --hard; git commit -q --amend -m Base; git rev-parse HEAD"),
            );

            let rescued = shop.root.join("../rescued");
            landing(&shop, &base, &tree, &rescued).commit(&Meanwhile(&shop, act)).unwrap_err();

            assert_eq!(shop.sh("git log -1 --format=%s; git status --short; ls"), format!("{subject}\nmine"));
        }
    }

    fn landing<'a>(shop: &'a Shop, base: &'a CommitId, tree: &'a TreeId, rescued: &'a Path) -> Landing<'a> {
        Landing {
            checkout: &shop.root,
            objects: &shop.objects,
            branch: "main",
            base,
            tree,
            history: None,
            message: "Land",
            rescued,
        }
    }

    #[test]
    fn a_merge_that_was_cut_short_is_undone_and_what_the_user_did_since_stays() {
        let change = "mkdir -p deep/er; echo 1 > deep/er/new; echo 2 > a; echo 2 > b; rm gone";
        for (killed, status) in [
            ("true", " M b\nM  mine"),
            (": > .git/index.lock; : > a; rm gone", " M b\nM  mine"),
            (&format!("{change}; git add --all; echo 1 > .git/SQUASH_MSG"), " M b\nM  mine"),
        ] {
            let shop = Shop::new("for name in a b gone mine; do echo 1 > $name; done; touch -d yesterday *");
            let tree = shop.tree("HEAD", change);
            let base = CommitId::new(shop.sh("git reset -q --hard; git rev-parse HEAD"));
            shop.sh("echo 2 > mine; git add mine; git stash -q");
            let life =
                SystemTime::now() - Duration::from_secs(1)..=SystemTime::now() + Duration::from_secs(60);
            shop.sh(killed);
            shop.sh("echo later > b; touch -d tomorrow b");

            let rescued = shop.root.join("../rescued");
            assert_eq!(landing(&shop, &base, &tree, &rescued).recover(life).unwrap(), None, "{killed}");

            shop.sh("git stash pop -q --index; test ! -e deep; test ! -e .git/SQUASH_MSG");
            assert_eq!(shop.sh("git status --short"), status, "{killed}");
            assert_eq!(shop.sh("git rev-parse HEAD; cat b"), format!("{base}\nlater"));
        }
    }
}
