//! One checkout that a run works in: a worktree of its own, or the user's.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::command::{Git, no_hooks};
use crate::worktrees::{ALL_CORES, unfinished_operation};
use crate::{CommitId, Error, IndexCache, ObjectId, Objects, Repository, Result, TreeId, folders, snapshot};

const COMMIT: [&str; 3] = ["commit", "--quiet", "--cleanup=whitespace"];
/// It would detach, and be killed half-way with the sandbox.
const NO_HOUSEKEEPING: [&str; 4] = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];

#[derive(Clone)]
pub struct Checkout {
    pub path: PathBuf,
    /// The repository that it must belong to.
    pub repository: Repository,
    /// Whether it is the user's, in which nothing may be moved, undone or unstaged.
    pub is_users: bool,
    /// An index to use in place of the checkout's own, so that what the user has staged stays.
    pub index: Option<PathBuf>,
    /// A folder that counts even where an ignore rule covers it.
    pub forced: Option<String>,
    /// Paths that never count, even where an ignore rule lets them back in.
    pub never: Vec<String>,
    /// An ignore file for this checkout alone, in place of the user's global one.
    pub excludes: PathBuf,
    /// Where the `.git` of a repository that was made inside it is moved to.
    pub set_aside: PathBuf,
    pub cache: IndexCache,
}

pub(crate) fn excludes_option(file: &Path) -> [OsString; 2] {
    let mut setting = OsString::from("core.excludesFile=");
    setting.push(file);
    ["-c".into(), setting]
}

pub(crate) fn copy_index(from: &Path, to: &Path) -> Result<()> {
    let copy = || {
        if let Some(folder) = to.parent() {
            fs::create_dir_all(folder)?;
        }
        // Git distrusts the entries that are as young as their index.
        crate::folders::copy_with_time(from, to)
    };
    copy().map_err(Error::at(to))
}

impl Checkout {
    /// Where this worktree's own `HEAD` and index are.
    ///
    /// Every command starts here. Left to itself, git would answer a missing link by looking upward,
    /// and would then find and change the user's own checkout.
    pub fn git_dir(&self) -> Result<PathBuf> {
        let link = fs::read_to_string(self.path.join(".git")).unwrap_or_default();
        let target = link.strip_prefix("gitdir:").map_or(".git", str::trim);
        let belongs = |folder: &PathBuf| {
            folder.parent() == Some(&self.repository.common_dir.join("worktrees"))
                || (self.is_users && *folder == self.repository.common_dir)
        };
        let target = dunce::canonicalize(self.path.join(target)).ok().filter(belongs);
        target.ok_or_else(|| Error::NotAWorktree(self.path.clone()))
    }

    pub(crate) fn git(&self) -> Result<Git> {
        Ok(self.git_with_own_index()?.with_index(self.index.as_deref()))
    }

    pub(crate) fn git_with_own_index(&self) -> Result<Git> {
        let git_dir = self.git_dir()?;
        let pinned =
            ["--git-dir".as_ref(), git_dir.as_os_str(), "--work-tree".as_ref(), self.path.as_os_str()];
        Ok(Git::new(&self.path)
            .with(pinned)
            .with(excludes_option(&self.excludes))
            .with(["--literal-pathspecs"]))
    }

    /// The branch that is checked out, and its commit.
    pub fn head(&self) -> Result<(Option<String>, CommitId)> {
        let git_dir = self.git_dir()?;
        let head = crate::refs::own_ref(&git_dir, "HEAD").map_err(Error::at(git_dir.join("HEAD")))?;
        let Some(branch) = head.strip_prefix("ref: refs/heads/") else {
            return Ok((None, CommitId::new(head)));
        };
        let unborn = || Error::Failed {
            command: "rev-parse".to_owned(),
            output: format!("{branch} has no commit"),
            code: 1,
        };
        Ok((Some(branch.to_owned()), self.repository.refs.branch(branch).ok_or_else(unborn)?))
    }

    /// The merge, rebase or the like that is unfinished here, which a commit would become part of.
    pub fn unfinished_operation(&self) -> Result<Option<&'static str>> {
        Ok(unfinished_operation(&self.git_dir()?))
    }

    pub(crate) fn objects(&self) -> &Objects {
        &self.repository.objects
    }

    /// Where the history of its submodules is.
    pub fn modules_dir(&self) -> Result<PathBuf> {
        Ok(self.git_dir()?.join("modules"))
    }

    pub fn index_path(&self) -> Result<PathBuf> {
        match &self.index {
            Some(index) => Ok(index.clone()),
            None => Ok(self.git_dir()?.join("index")),
        }
    }

    /// Stages every file that is not ignored, and returns their tree.
    pub fn snapshot(&self) -> Result<TreeId> {
        match snapshot::scan(self) {
            Ok(tree) if self.objects().has(&tree) => return Ok(tree),
            // `git gc` knows nothing of a separate index, and prunes what only that holds.
            _ if self.index.is_some() => self.seed_index()?,
            Ok(_) => self.cache.set_tree(&self.index_path()?, None),
            Err(error) => return Err(error),
        }
        snapshot::scan(self)
    }

    /// The same, without a look at the files if the last one was a moment ago and nothing has started since.
    ///
    /// It misses an edit that the user has just made, so it must not come before anything that can write.
    pub fn recent_snapshot(&self) -> Result<TreeId> {
        if self.cache.was_just_scanned() { snapshot::staged_code(self) } else { self.snapshot() }
    }

    /// Whether a snapshot began after that time.
    pub fn was_scanned_since(&self, time: Instant) -> bool {
        self.cache.was_scanned_since(time)
    }

    /// Call this when something starts that may write to the files.
    pub fn forget_files(&self) {
        self.cache.set_scanned(None);
    }

    pub fn staged_tree(&self) -> Result<TreeId> {
        if let Some(tree) = self.cache.tree(&self.index_path()?) {
            return Ok(tree);
        }
        let tree = TreeId::new(self.git()?.run(["write-tree"])?);
        self.note_staged(tree.clone())?;
        Ok(tree)
    }

    /// Remembers the tree that the index is known to hold, as just after a commit.
    pub fn note_staged(&self, tree: TreeId) -> Result<()> {
        self.cache.set_tree(&self.index_path()?, Some(tree));
        Ok(())
    }

    /// Makes the index equal to a tree, and leaves the files alone.
    pub fn stage_tree(&self, tree: &ObjectId) -> Result<()> {
        let tree = self.objects().tree_of(tree)?;
        if self.cache.tree(&self.index_path()?).as_ref() == Some(&tree) {
            return Ok(());
        }
        self.forget_files();
        self.git()?.run(["read-tree", "--reset", tree.as_str()]).map(drop)
    }

    /// Starts the separate index as a copy of the checkout's own, which knows the files' times.
    pub fn seed_index(&self) -> Result<()> {
        self.forget_files();
        let own = self.git_dir()?.join("index");
        self.index.as_ref().map_or(Ok(()), |index| copy_index(&own, index))
    }

    /// Has git look at the files that it was told to overlook, as far as they are there.
    pub fn see_all_files(&self) -> Result<()> {
        let entries = self.git()?.list(["ls-files", "-v", "-z"])?;
        let overlooked =
            entries.iter().filter(|entry| entry.starts_with(['h', 's', 'S'])).map(|entry| &entry[2..]);
        let paths: Vec<&str> = overlooked.filter(|path| self.path.join(path).exists()).collect();
        for some in paths.chunks(500) {
            for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
                self.git()?.run([&["update-index", flag, "--"], some].concat())?;
            }
        }
        Ok(())
    }

    /// Shows paths that were committed through the separate index as committed in the checkout's own.
    pub fn settle_own_index(&self, paths: &[String]) -> Result<()> {
        if self.index.is_none() {
            return Ok(());
        }
        for some in paths.chunks(500) {
            let options = ["reset", "--quiet", "--no-refresh", "HEAD", "--"];
            self.git_with_own_index()?.run(options.into_iter().chain(some.iter().map(String::as_str)))?;
        }
        Ok(())
    }

    /// The same for a commit whose maker was killed first. What the user has staged since stays.
    pub fn settle_own_index_after(&self, commit: &CommitId) -> Result<()> {
        let parent = format!("{commit}^");
        let mut paths =
            self.git()?.list(["diff-tree", "-r", "--name-only", "-z", &parent, commit.as_str()])?;
        let staged = self.git_with_own_index()?.list([
            "diff-index",
            "--cached",
            "--name-only",
            "-z",
            &parent,
            "--",
        ])?;
        paths.retain(|path| !staged.contains(path));
        self.settle_own_index(&paths)
    }

    /// Puts `HEAD` back if something moved it, and keeps the files as they are.
    pub fn reclaim(&self, branch: Option<&str>, commit: &CommitId) -> Result<()> {
        if self.head().is_ok_and(|(on, at)| on.as_deref() == branch && at == *commit) {
            return Ok(());
        }
        match branch.map(|branch| format!("refs/heads/{branch}")) {
            Some(name) => {
                self.git()?.run(["update-ref", &name, commit.as_str()])?;
                self.git()?.run(["symbolic-ref", "HEAD", &name])?
            }
            None => self.git()?.run(["update-ref", "--no-deref", "HEAD", commit.as_str()])?,
        };
        self.forget_files();
        self.git_with_own_index()?.run(["reset", "--quiet"]).map(drop)
    }

    /// Takes the last commit off the branch again, and leaves the files and both indexes alone.
    pub fn take_back(&self, commit: &CommitId, parent: &CommitId) -> Result<()> {
        self.git()?.run(["update-ref", "HEAD", parent.as_str(), commit.as_str()]).map(drop)
    }

    /// Makes the files equal to `tree`. After a [`Self::snapshot`], new files go too.
    pub fn restore(&self, tree: &ObjectId) -> Result<()> {
        self.git()?.run(["read-tree", "--reset", "-u", tree.as_str()]).map(drop)
    }

    /// Checks a commit out on no branch, over whatever is there, on all cores.
    pub fn move_to(&self, commit: &CommitId) -> Result<()> {
        let git = self.git()?.with(ALL_CORES);
        git.run(["checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit.as_str()])
            .map(drop)
    }

    pub fn stage(&self, paths: &[String]) -> Result<()> {
        for some in paths.chunks(500) {
            let options = ["add", "--all", "--force", "--sparse", "--"];
            self.git()?.run(options.into_iter().chain(some.iter().map(String::as_str)))?;
        }
        Ok(())
    }

    /// The paths that are staged against `parent` and have changed again since, as a formatter leaves them.
    /// A submodule that has yet to follow its staged commit is not among them.
    pub fn changed_after_staging(&self, parent: &CommitId) -> Result<Vec<String>> {
        let mut paths = self.edited()?;
        if !paths.is_empty() {
            let staged = self.git()?.list([
                "diff",
                "--cached",
                "--name-only",
                "--no-renames",
                "-z",
                parent.as_str(),
                "--",
            ])?;
            paths.retain(|path| staged.contains(path));
        }
        Ok(paths)
    }

    /// New files that are not ignored.
    pub fn untracked(&self) -> Result<Vec<String>> {
        self.git()?.list(["ls-files", "--others", "--exclude-standard", "-z"])
    }

    /// The same by the checkout's own index, which a separate one may lag behind.
    pub fn own_untracked(&self) -> Result<Vec<String>> {
        self.git_with_own_index()?.list(["ls-files", "--others", "--exclude-standard", "-z"])
    }

    /// What is not tracked, with each such folder as one entry.
    pub fn extras(&self, ignored_too: bool) -> Result<Vec<String>> {
        let without_ignored =
            ["--exclude-standard", "--no-empty-directory"].into_iter().filter(|_| !ignored_too);
        self.git()?.list(["ls-files", "--others", "--directory", "-z"].into_iter().chain(without_ignored))
    }

    /// The tracked files that differ from the index.
    pub fn edited(&self) -> Result<Vec<String>> {
        self.git()?.list(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z"])
    }

    /// Ignored files. A folder that a rule names is one entry.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let entries = self.git()?.list([
            "ls-files",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
            "-z",
        ])?;
        // A folder that merely holds only ignored files is listed too, just before those.
        let next = entries.iter().skip(1).map(String::as_str).chain([""]);
        let named = entries
            .iter()
            .zip(next)
            .filter(|(entry, next)| !(entry.ends_with('/') && next.starts_with(entry.as_str())));
        Ok(named.map(|(path, _)| path.trim_end_matches('/').to_owned()).collect())
    }

    /// Applies a patch whole, or not at all.
    pub fn apply(&self, patch: &Path) -> Result<()> {
        // Git refuses a file whose times are not those in the index, even if its text is.
        self.git()?.run(["update-index", "-q", "--refresh"])?;
        let options = ["apply", "--index", "--whitespace=nowarn"].map(OsStr::new);
        self.git()?.run(options.into_iter().chain([patch.as_os_str()])).map(drop)
    }

    /// Gives the next commit a second parent, or takes that back.
    pub fn set_merge_head(&self, commit: Option<&CommitId>) -> Result<()> {
        let [head, mode] = ["MERGE_HEAD", "MERGE_MODE"];
        let git_dir = self.git_dir()?;
        let Some(commit) = commit else {
            return [head, mode].iter().try_for_each(|name| folders::remove(&git_dir.join(name)));
        };
        // Without the mode, git drops a parent that the other one contains.
        fs::write(git_dir.join(mode), "no-ff").map_err(Error::at(git_dir.join(mode)))?;
        fs::write(git_dir.join(head), format!("{commit}\n")).map_err(Error::at(git_dir.join(head)))
    }

    /// The command that commits the index with the message on its standard input. It runs no hook, but may sign.
    pub fn commit_command(&self) -> Result<Vec<OsString>> {
        let pinned =
            ["--git-dir".into(), self.git_dir()?.into(), "--work-tree".into(), self.path.clone().into()];
        let options = pinned.into_iter().chain(no_hooks().map(OsString::from));
        Ok(self.command(options.chain(COMMIT.into_iter().chain(["--file=-"]).map(OsString::from))))
    }

    /// The file that git would run for a hook here, if there is one that it can run.
    pub fn hook_file(&self, name: &str) -> Result<Option<PathBuf>> {
        let path = self.path.join(self.git()?.run(["rev-parse", "--git-path", &format!("hooks/{name}")])?);
        Ok(folders::is_program(&path).then_some(path))
    }

    /// The command that runs one hook. An agent may have edited that, so the caller decides where it runs.
    pub fn hook_command(&self, name: &str, arguments: &[&OsStr]) -> Vec<OsString> {
        let words = ["hook", "run", "--ignore-missing", name, "--"].map(OsStr::new);
        self.command(words.iter().chain(arguments))
    }

    /// The paths in which another index differs from the tree that is staged.
    pub fn staged_otherwise(&self, index: &Path) -> Result<Vec<String>> {
        let tree = self.staged_tree()?;
        let compare = ["diff-index", "--cached", "--name-only", "--no-renames", "-z", tree.as_str(), "--"];
        self.git()?.with_index(Some(index)).list(compare)
    }

    /// Whether git's own reading of the configuration names hooks or asks for a signature.
    pub fn configures_commits(&self) -> Result<bool> {
        let keys = r"^(core\.hookspath|hook\.|commit\.gpgsign)";
        Ok(!self.git()?.tolerating(1).run(["config", "--get-regexp", keys])?.is_empty())
    }

    /// Commits the index at once. Only for a commit that runs no hook and no signer.
    pub fn commit(&self, message: &str) -> Result<()> {
        let file = self.git_dir()?.join("TRIPDECK_MSG");
        fs::write(&file, message).map_err(Error::at(&file))?;
        let arguments = COMMIT.into_iter().chain(["--file"]).map(OsStr::new).chain([file.as_os_str()]);
        let committed = self.git()?.with(NO_HOUSEKEEPING).run(arguments);
        fs::remove_file(&file).map_err(Error::at(&file)).and(committed.map(drop))
    }

    /// The command that checks submodules out, without hooks and without writing the shared configuration.
    pub fn submodules_command(&self) -> Vec<OsString> {
        let update = ["-c", "submodule.active=.", "submodule", "--quiet", "update", "--recursive"];
        self.command(no_hooks().chain(update.map(str::to_owned)))
    }

    fn command(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Vec<OsString> {
        let start = ["git".as_ref(), "-C".as_ref(), self.path.as_os_str()].map(OsString::from);
        let options = excludes_option(&self.excludes).into_iter().chain(NO_HOUSEKEEPING.map(OsString::from));
        start.into_iter().chain(options).chain(arguments.into_iter().map(Into::into)).collect()
    }
}

#[cfg(test)]
impl Checkout {
    pub(crate) fn for_test(repository: &crate::Repository, path: &Path) -> Self {
        let common = &repository.common_dir;
        Self {
            path: path.to_owned(),
            repository: repository.clone(),
            is_users: path == repository.root,
            index: None,
            forced: None,
            never: Vec::new(),
            excludes: common.join("none"),
            set_aside: common.join("aside"),
            cache: IndexCache::default(),
        }
    }
}
