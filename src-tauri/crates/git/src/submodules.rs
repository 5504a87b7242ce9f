//! The submodules of a worktree. Git keeps their history with the worktree, and deletes it with that.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::command::Git;
use crate::worktrees::link_target;
use crate::{Checkout, Error, ObjectId, Result, TreeId, folders};

/// The last commit that a worktree's submodule has taken from the primary checkout's.
const FROM_PRIMARY: &str = "refs/remotes/primary/HEAD";

/// One that is checked out.
pub struct Submodule {
    /// From the root of the checkout.
    pub path: String,
    folder: PathBuf,
    git_dir: PathBuf,
}

/// Whether any submodule of a checkout, checked out or not, has a commit or a stash that its remotes lack.
pub fn has_submodule_commits(checkout: &Checkout) -> Result<bool> {
    let mut folders = vec![checkout.modules_dir()?];
    while let Some(folder) = folders.pop() {
        if folder.join("HEAD").is_file() {
            // One that cannot be read may have some.
            if has_own_commits(&folder).unwrap_or(true) {
                return Ok(true);
            }
            folders.push(folder.join("modules"));
        } else if folder.is_dir() {
            let entries = fs::read_dir(&folder).map_err(Error::at(&folder))?;
            folders.extend(entries.flatten().map(|entry| entry.path()));
        }
    }
    Ok(false)
}

impl Submodule {
    /// Each before those within it.
    ///
    /// One whose `.git` leads anywhere else is left out: git would run what its configuration names.
    pub fn all_in(checkout: &Checkout) -> Result<Vec<Self>> {
        let modules = checkout.modules_dir()?;
        let submodule = |path: String| {
            let folder = checkout.path.join(&path);
            let git_dir = link_target(&folder).filter(|dir| dir.starts_with(&modules) && dir.is_dir())?;
            Some(Self { path, folder, git_dir })
        };
        Ok(declared(&checkout.path).into_iter().filter_map(submodule).collect())
    }

    /// Whether no submodule's `.git` leads anywhere but to its history in this worktree.
    pub fn are_all_linked(checkout: &Checkout) -> Result<bool> {
        let has_link = |path: &&String| checkout.path.join(path).join(".git").symlink_metadata().is_ok();
        Ok(declared(&checkout.path).iter().filter(has_link).count() == Self::all_in(checkout)?.len())
    }

    fn git(&self) -> Git {
        let pinned =
            [OsStr::new("--git-dir"), self.git_dir.as_ref(), "--work-tree".as_ref(), self.folder.as_ref()];
        Git::new(&self.folder).with(pinned)
    }

    /// Whether it has any file that its commit lacks, ignored ones included.
    pub fn has_own_files(&self) -> Result<bool> {
        let status =
            ["status", "--porcelain", "--ignored", "--untracked-files=normal", "--ignore-submodules=none"];
        Ok(!self.git().run(status)?.is_empty())
    }

    /// The tree of its files that are not ignored. Its index stays as it is.
    pub fn snapshot(&self) -> Result<TreeId> {
        self.with_staged_files(|git| git().run(["write-tree"])).map(TreeId::new)
    }

    /// Each path that differs between two snapshots, with whether it is new.
    pub fn changes(&self, from: &TreeId, to: &TreeId) -> Result<Vec<crate::Change>> {
        crate::Objects::new(&self.git_dir).changes(from, to)
    }

    /// Writes a patch for `git apply` in the checkout's root.
    pub fn write_patch(&self, from: &TreeId, to: &TreeId, file: &File) -> Result<()> {
        let [old, new] = [format!("--src-prefix=a/{}/", self.path), format!("--dst-prefix=b/{}/", self.path)];
        self.git().append_to(
            file,
            ["diff-tree", "-p", "--binary", "--no-renames", &old, &new, from.as_str(), to.as_str()],
        )
    }

    /// Makes its files equal to a snapshot.
    pub fn restore(&self, tree: &TreeId) -> Result<()> {
        self.with_staged_files(|git| git().run(["read-tree", "--reset", "-u", tree.as_str()])).map(drop)
    }

    /// Keeps one of its commits under a ref in the same submodule of another checkout, if that lacks it.
    pub fn give_commit(&self, commit: &ObjectId, other: &Path, name: &str) -> Result<()> {
        let Some(theirs) = self.twin_in(other) else { return Ok(()) };
        theirs.fetch(commit, self, name).map(drop)
    }

    /// The reverse. Says whether it took the commit.
    pub fn take_commit(&self, commit: &ObjectId, other: &Path) -> Result<bool> {
        self.twin_in(other).map_or(Ok(false), |theirs| self.fetch(commit, &theirs, FROM_PRIMARY))
    }

    fn twin_in(&self, checkout: &Path) -> Option<Self> {
        let folder = checkout.join(&self.path);
        let git_dir = link_target(&folder).unwrap_or_else(|| folder.join(".git"));
        git_dir.is_dir().then(|| Self { path: self.path.clone(), folder, git_dir })
    }

    fn fetch(&self, commit: &ObjectId, from: &Self, name: &str) -> Result<bool> {
        let has = |submodule: &Self| submodule.git().run(["cat-file", "-e", commit.as_str()]).is_ok();
        if has(self) || !has(from) {
            return Ok(false);
        }
        let refspec = format!("+{commit}:{name}");
        let fetch =
            ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--"];
        let arguments = fetch.map(OsStr::new).into_iter().chain([from.git_dir.as_ref(), refspec.as_ref()]);
        self.git().with(["-c", "protocol.file.allow=always"]).run(arguments).map(|_| true)
    }

    fn with_staged_files(&self, work: impl FnOnce(&dyn Fn() -> Git) -> Result<String>) -> Result<String> {
        let index = self.git_dir.join("tripdeck-index");
        folders::remove(&index.with_extension("lock"))?;
        crate::checkout::copy_index(&self.git_dir.join("index"), &index)?;
        let git = || self.git().with_index(Some(&index));
        // A repository without a commit in there cannot be added, and is no edit.
        let staged = git().tolerating(1).run(["add", "--all", "--ignore-errors"]);
        let outcome = staged.and_then(|_| work(&git));
        folders::remove(&index).and(outcome)
    }
}

/// The paths in a checkout's `.gitmodules`, and in theirs.
fn declared(checkout: &Path) -> Vec<String> {
    let mut paths = Vec::new();
    let file = checkout.join(".gitmodules");
    if file.is_file() {
        // Git names what is wrong with the file when the submodules are checked out.
        let _ = git2::Config::open(&file).and_then(|config| {
            let entries = config.entries(Some(r"^submodule\..*\.path$"))?;
            entries.for_each(|entry| paths.push(String::from_utf8_lossy(entry.value_bytes()).into_owned()))
        });
    }
    let top = folders::real(checkout);
    let is_inside = |path: &String| {
        let folder = folders::real(&top.join(path));
        folder != top && folder.strip_prefix(&top).is_ok_and(|below| below == Path::new(path))
    };
    paths.retain(is_inside);
    let with_nested = |path: String| {
        let nested: Vec<String> =
            declared(&top.join(&path)).iter().map(|inner| format!("{path}/{inner}")).collect();
        [path].into_iter().chain(nested)
    };
    paths.into_iter().flat_map(with_nested).collect()
}

fn has_own_commits(git_dir: &Path) -> Result<bool> {
    let repository = git2::Repository::open_bare(git_dir)?;
    let mut walk = repository.revwalk()?;
    walk.push_head()?;
    walk.push_glob("refs/heads/*")?;
    // A submodule is on no branch, so an update leaves the user's commit in the log alone.
    for log in ["HEAD", "refs/stash"].into_iter().filter(|name| repository.find_reference(name).is_ok()) {
        for entry in repository.reflog(log)?.iter() {
            let _pruned = walk.push(entry.id_new());
        }
    }
    walk.hide_glob("refs/remotes/*")?;
    Ok(walk.next().is_some())
}

/// Whether the submodule in `folder` has a commit that none of its remotes was seen to have.
pub fn is_unpushed(folder: &Path, commit: &ObjectId) -> bool {
    let search = || {
        let repository = git2::Repository::open(folder)?;
        let mut walk = repository.revwalk()?;
        walk.push(commit.oid()?)?;
        for reference in repository.references_glob("refs/remotes/*")?.flatten() {
            if reference.name_bytes() != FROM_PRIMARY.as_bytes() {
                walk.hide(reference.peel_to_commit()?.id())?;
            }
        }
        Ok::<_, git2::Error>(walk.next().is_some())
    };
    search().unwrap_or(false)
}

/// Joins a worktree's submodules to their history again, after either has moved.
pub fn relink_submodules(worktree: &Path, git_dir: &Path) -> Result<()> {
    for path in declared(worktree) {
        let folder = worktree.join(path);
        let Some(old) = link_target(&folder) else { continue };
        let is_record = |above: &&Path| {
            above.ends_with("modules") && above.ancestors().nth(2).is_some_and(|it| it.ends_with("worktrees"))
        };
        let below = old.ancestors().find(is_record).and_then(|modules| old.strip_prefix(modules).ok());
        let Some(new) = below.map(|below| git_dir.join("modules").join(below)).filter(|new| new.is_dir())
        else {
            continue;
        };
        git2::Config::open(&new.join("config"))?.set_str("core.worktree", &folder.to_string_lossy())?;
        let link = folder.join(".git");
        fs::write(&link, format!("gitdir: {}\n", new.display())).map_err(Error::at(link))?;
    }
    Ok(())
}
