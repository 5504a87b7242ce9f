//! Adding, listing and removing a repository's worktrees.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Repository, Result};

/// Has a checkout write its files on all cores.
pub(crate) const ALL_CORES: [&str; 2] = ["-c", "checkout.workers=0"];

impl Repository {
    /// Checks `commit` out on a new branch. It tracks nothing, so the shared configuration is not written.
    pub fn add_worktree(&self, path: &Path, branch: &str, commit: &str) -> Result<()> {
        let arguments = ["worktree", "add", "--quiet", "--no-track", "-b", branch].map(OsStr::new);
        self.git()
            .with(ALL_CORES)
            .run(arguments.into_iter().chain([path.as_os_str(), commit.as_ref()]))
            .map(drop)
    }

    /// Checks an existing branch out again, after its folder was deleted.
    pub fn readd_worktree(&self, path: &Path, branch: &str) -> Result<()> {
        let arguments = ["worktree", "add", "--quiet", "--force"].map(OsStr::new);
        self.git()
            .with(ALL_CORES)
            .run(arguments.into_iter().chain([path.as_os_str(), branch.as_ref()]))
            .map(drop)
    }

    /// The command that makes a detached checkout, on all cores. It runs hooks, so the caller decides where it runs.
    pub fn scratch_command(path: &Path, commit: &str) -> Vec<OsString> {
        let words =
            ["git"].into_iter().chain(ALL_CORES).chain(["worktree", "add", "--quiet", "--force", "--detach"]);
        words.map(OsString::from).chain([path.into(), commit.into()]).collect()
    }

    /// Checks a commit out on no branch.
    pub fn add_detached_worktree(&self, path: &Path, commit: &str) -> Result<()> {
        self.git().run(Self::scratch_command(path, commit).into_iter().skip(1)).map(drop)
    }

    /// Registers a detached worktree, and leaves its files to [`crate::Checkout::move_to`].
    pub fn add_empty_worktree(&self, path: &Path, commit: &str) -> Result<()> {
        let arguments = ["worktree", "add", "--quiet", "--no-checkout", "--detach"].map(OsStr::new);
        self.git().run(arguments.into_iter().chain([path.as_os_str(), commit.as_ref()])).map(drop)
    }

    /// The folder and the branch of every worktree that is on one.
    pub fn worktrees(&self) -> Result<Vec<(PathBuf, String)>> {
        let (mut found, mut folder) = (Vec::new(), PathBuf::new());
        for field in self.git().list(["worktree", "list", "--porcelain", "-z"])? {
            if let Some(path) = field.strip_prefix("worktree ") {
                folder = path.into();
            } else if let Some(branch) = field.strip_prefix("branch refs/heads/") {
                found.push((folder.clone(), branch.to_owned()));
            }
        }
        Ok(found)
    }

    /// Deletes a worktree with whatever is in it, however far its creation or an earlier removal came.
    ///
    /// Git's own command refuses a half-made one, which stays locked and keeps its path from being used again.
    pub fn remove_worktree(&self, path: &Path) -> Result<()> {
        let (records, link) = (self.common_dir.join("worktrees"), real(path).join(".git"));
        remove(path)?;
        for record in fs::read_dir(records).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let target = fs::read_to_string(record.join("gitdir")).unwrap_or_default();
            if real(&record.join(target.trim_end_matches(['\n', '\r']))) == link {
                // Without these two, git overlooks whatever a kill leaves of the rest, and prunes it in time.
                [record.join("locked"), record.join("gitdir"), record]
                    .iter()
                    .try_for_each(|path| remove(path))?;
            }
        }
        Ok(())
    }
}

/// A path without links, as git records it, even if the end of it is missing.
fn real(path: &Path) -> PathBuf {
    let resolve = |above: &Path| Some(dunce::canonicalize(above).ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

fn remove(path: &Path) -> Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.map_err(Error::at(path))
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
        let path = folder.path().join("linked/deep/half");
        repository.add_worktree(&folder.path().join("real/half"), "other", "HEAD").unwrap();
        for damage in [
            "true",
            "rm $record/index real/deep/half/file",
            "rm $record/HEAD",
            "rm $record/HEAD; : > $record/commondir",
            "rm $record/HEAD $record/commondir; : > real/deep/half/.git",
            "rm $record/HEAD $record/commondir real/deep/half/.git",
            "rm -r real/deep",
        ] {
            repository.add_detached_worktree(&path, "HEAD").unwrap();
            shell(&format!("record=.git/worktrees/half1; echo initializing > $record/locked; {damage}"));
            repository.remove_worktree(&path).unwrap();
            shell("test \"$(ls .git/worktrees)\" = half; test ! -e real/deep/half; test -f real/half/file");
        }
    }
}
