//! Adding, listing and removing a repository's worktrees.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use crate::command::{Git, no_hooks};
use crate::folders::{self, real};
use crate::refs::own_ref;
use crate::{CommitId, Error, Repository, Result, relink_submodules};

/// Has a checkout write its files on all cores.
pub(crate) const ALL_CORES: [&str; 2] = ["-c", "checkout.workers=0"];
/// What `git worktree add` itself does to write the files.
const WRITE_FILES: [&str; 4] = ["reset", "--hard", "--quiet", "--no-recurse-submodules"];
/// Where git-crypt keeps its keys. It looks for them in each worktree's own git folder.
const KEYS: &str = "git-crypt";

/// How a folder stands to this repository.
#[derive(Debug, PartialEq)]
pub enum Link {
    Ours,
    /// It is a worktree of another repository, such as the one that this was copied from.
    Foreign,
    /// The folder is gone, or is no worktree.
    None,
}

/// What a checkout does with a branch.
#[derive(Debug, PartialEq)]
pub enum Use {
    CheckedOut,
    /// A rebase or a bisect, which cannot end if the branch moves.
    Operation(&'static str),
}

pub struct Worktrees<'a>(pub(crate) &'a Repository);

impl Worktrees<'_> {
    /// Checks `commit` out on a new branch, with the user's hooks. It tracks nothing, so the shared configuration is not written.
    pub fn add(&self, path: &Path, branch: &str, commit: &CommitId) -> Result<()> {
        if self.create(self.0.git_with_hooks(), &["--no-track", "-b", branch], path, commit.as_str())? {
            return Ok(());
        }
        let nothing = "0".repeat(commit.as_str().len());
        let hook = ["hook", "run", "--ignore-missing", "post-checkout", "--", &nothing, commit.as_str(), "1"];
        self.0.git_with_hooks().with([OsStr::new("-C"), path.as_os_str()]).run(hook).map(drop)
    }

    /// Checks an existing branch out again, after its folder was deleted.
    pub fn add_again(&self, path: &Path, branch: &str) -> Result<()> {
        self.create(self.0.git(), &["--force"], path, branch).map(drop)
    }

    pub fn add_detached(&self, path: &Path, commit: &CommitId) -> Result<()> {
        self.create(self.0.git(), &["--force", "--detach"], path, commit.as_str()).map(drop)
    }

    /// Registers a detached worktree, and leaves its files to [`crate::Checkout::move_to`].
    pub fn add_empty(&self, path: &Path, commit: &CommitId) -> Result<()> {
        self.register(self.0.git(), &["--no-checkout", "--detach"], path, commit.as_str())
    }

    /// The command that writes an empty worktree's files, for a caller that must be able to end it.
    pub fn filling_command(path: &Path) -> Vec<OsString> {
        let options = no_hooks().chain(ALL_CORES.into_iter().chain(WRITE_FILES).map(str::to_owned));
        ["git".into(), "-C".into(), path.into()].into_iter().chain(options.map(OsString::from)).collect()
    }

    /// Says whether git could do it in one step, which includes its hook. Encrypted files need their keys first.
    fn create(&self, git: Git, options: &[&str], path: &Path, start: &str) -> Result<bool> {
        if !self.0.common_dir.join(KEYS).is_dir() {
            return self.register(git, options, path, start).map(|()| true);
        }
        self.register(git, &[options, &["--no-checkout"]].concat(), path, start)?;
        Git::new(path).with(ALL_CORES).run(WRITE_FILES).map(|_| false)
    }

    fn register(&self, git: Git, options: &[&str], path: &Path, start: &str) -> Result<()> {
        let words = ["worktree", "add", "--quiet"].iter().chain(options).map(OsStr::new);
        git.with(ALL_CORES).run(words.chain([path.as_os_str(), start.as_ref()]))?;
        let Some(record) = link_target(path).filter(|_| self.0.common_dir.join(KEYS).is_dir()) else {
            return Ok(());
        };
        folders::link(&Path::new("../..").join(KEYS), &record.join(KEYS)).map_err(Error::at(record))
    }

    /// The folder and the branch of every worktree that is on one.
    pub fn list(&self) -> Result<Vec<(PathBuf, String)>> {
        let mut found = Vec::new();
        let mut folder = PathBuf::new();
        for field in self.0.git().list(["worktree", "list", "--porcelain", "-z"])? {
            if let Some(path) = field.strip_prefix("worktree ") {
                folder = path.into();
            } else if let Some(branch) = field.strip_prefix("branch refs/heads/") {
                found.push((folder.clone(), branch.to_owned()));
            }
        }
        // A copy of a repository still lists the worktrees of the original.
        found.retain(|(folder, _)| link_target(folder).is_none_or(|dir| dir.starts_with(&self.0.common_dir)));
        Ok(found)
    }

    /// The checkout that has a branch, if any has.
    pub fn user_of(&self, branch: &str) -> Result<Option<(PathBuf, Use)>> {
        let name = format!("refs/heads/{branch}");
        let signs = [
            ("rebase-merge/head-name", name.as_str(), "rebase"),
            ("rebase-merge/update-refs", &name, "rebase"),
            ("rebase-apply/head-name", &name, "rebase"),
            ("BISECT_START", branch, "bisect"),
        ];
        let linked =
            self.records().into_iter().filter_map(|record| Some((recorded_folder(&record)?, record)));
        let ours = linked.filter(|(folder, record)| link_target(folder).as_ref() == Some(record));
        for (folder, git_dir) in [(self.0.root.clone(), self.0.common_dir.clone())].into_iter().chain(ours) {
            for (file, line, what) in signs {
                if fs::read_to_string(git_dir.join(file)).is_ok_and(|text| text.lines().any(|it| it == line))
                {
                    return Ok(Some((folder, Use::Operation(what))));
                }
            }
        }
        let checkout = self.list()?.into_iter().find(|(path, on)| on == branch && path.is_dir());
        Ok(checkout.map(|(path, _)| (path, Use::CheckedOut)))
    }

    /// Joins a worktree and this repository again, if either has moved or both were copied.
    ///
    /// Unlike `git worktree repair`, it never takes a worktree from a repository that still has it.
    pub fn relink(&self, path: &Path) -> Result<Link> {
        let Some(theirs) = link_target(path) else { return Ok(Link::None) };
        let path = real(path);
        let ours = self.0.common_dir.join("worktrees").join(theirs.file_name().unwrap_or_default());
        if recorded_folder(&theirs).as_ref() == Some(&path) {
            return Ok(if theirs == ours { Link::Ours } else { Link::Foreign });
        }
        if !ours.is_dir() {
            return Ok(Link::None);
        }
        let link = path.join(".git");
        let back = ours.join("gitdir");
        relink_submodules(&path, &ours)?;
        fs::write(&back, format!("{}\n", link.display())).map_err(Error::at(back))?;
        fs::write(&link, format!("gitdir: {}\n", ours.display())).map_err(Error::at(link))?;
        Ok(Link::Ours)
    }

    /// Where `git worktree move` has taken the worktree that was made at `path`, on this branch.
    pub fn moved_from(&self, path: &Path, branch: &str) -> Option<PathBuf> {
        let record = self.0.common_dir.join("worktrees").join(path.file_name()?);
        let head = own_ref(&record, "HEAD").ok()?;
        let folder = recorded_folder(&record)?;
        (head == format!("ref: refs/heads/{branch}") && link_target(&folder)? == record).then_some(folder)
    }

    /// The history of the submodules of a worktree whose folder was deleted by hand.
    pub fn orphaned_modules(&self, path: &Path) -> Option<PathBuf> {
        let path = real(path);
        let record =
            self.records().into_iter().find(|record| recorded_folder(record).as_ref() == Some(&path))?;
        Some(record.join("modules")).filter(|modules| modules.is_dir())
    }

    fn records(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.0.common_dir.join("worktrees")).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).collect()
    }

    /// Deletes a worktree with whatever is in it, however far its creation or an earlier removal came.
    ///
    /// Git's own command refuses a half-made one, which stays locked and keeps its path from being used again.
    pub fn remove(&self, path: &Path) -> Result<()> {
        let path = real(path);
        // Out of its place first, since half a worktree would read as files that the user has deleted.
        let mut name = OsString::from(".removing-");
        name.push(path.file_name().unwrap_or_default());
        let trash = path.with_file_name(name);
        folders::remove(&trash)?;
        if path.symlink_metadata().is_ok() {
            fs::rename(&path, &trash).map_err(Error::at(&path))?;
        }
        for record in
            self.records().into_iter().filter(|record| recorded_folder(record).as_ref() == Some(&path))
        {
            // Without these two, git overlooks whatever a kill leaves of the rest, and prunes it in time.
            [record.join("locked"), record.join("gitdir"), record]
                .iter()
                .try_for_each(|path| folders::remove(path))?;
        }
        folders::remove(&trash)
    }
}

/// The git directory that a folder's `.git` file names.
pub(crate) fn link_target(folder: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(folder.join(".git")).ok()?;
    Some(real(&folder.join(link.strip_prefix("gitdir:")?.trim())))
}

/// The folder that git's record of a worktree is about.
fn recorded_folder(record: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(record.join("gitdir")).ok()?;
    Some(real(&record.join(link.trim_end_matches(['\n', '\r']))).parent()?.to_owned())
}

/// The merge, rebase or the like that is unfinished in a checkout, which a commit would become part of.
pub(crate) fn unfinished_operation(git_dir: &Path) -> Option<&'static str> {
    let signs = [
        ("rebase-merge", "rebase"),
        ("rebase-apply", "rebase"),
        ("MERGE_HEAD", "merge"),
        ("CHERRY_PICK_HEAD", "cherry-pick"),
        ("REVERT_HEAD", "revert"),
    ];
    signs
        .into_iter()
        .find(|(name, _)| git_dir.join(name).exists() || own_ref(git_dir, name).is_ok())
        .map(|(_, what)| what)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_worktree_can_be_made_again_however_far_a_killed_git_came() {
        let folder = tempfile::tempdir().unwrap();
        let shell = |line: &str| {
            let status = std::process::Command::new("sh").args(["-ec", line]).current_dir(&folder).status();
            assert!(status.unwrap().success(), "{line}");
        };
        shell("mkdir real; ln -s real linked; echo 1 > file");
        let repository =
            Repository::create(folder.path(), "Tests", "tests@example.invalid", "Begin").unwrap();
        let head = repository.resolve("HEAD").unwrap();
        let path = folder.path().join("linked/deep/half");
        repository.worktrees().add(&folder.path().join("real/half"), "other", &head).unwrap();
        for damage in [
            "true",
            "rm $record/index real/deep/half/file",
            "rm $record/HEAD",
            "rm $record/HEAD; : > $record/commondir",
            "rm $record/HEAD $record/commondir; : > real/deep/half/.git",
            "rm $record/HEAD $record/commondir real/deep/half/.git",
            "rm -r real/deep",
        ] {
            repository.worktrees().add_detached(&path, &head).unwrap();
            shell(&format!("record=.git/worktrees/half1; echo initializing > $record/locked; {damage}"));
            repository.worktrees().remove(&path).unwrap();
            shell("test \"$(ls .git/worktrees)\" = half; test ! -e real/deep/half; test -f real/half/file");
        }
    }
}
