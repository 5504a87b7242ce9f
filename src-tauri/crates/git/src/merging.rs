//! Joins branches, and makes the person's commits.

use std::path::Path;

use crate::command::Git;
use crate::{Error, Repository, Result};

/// What merging two commits would give, found without touching a checkout.
pub struct Trial {
    /// With conflict markers in the files that conflict.
    pub tree: String,
    pub conflicts: Vec<String>,
}

impl Repository {
    pub fn try_merge(&self, ours: &str, theirs: &str) -> Result<Trial> {
        let arguments = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
        let output = String::from_utf8_lossy(&self.git().tolerating(1).bytes(arguments)?).into_owned();
        let mut fields = output.split('\0').filter(|field| !field.is_empty()).map(str::to_owned);
        let failed = || Error::Failed {
            command: "merge-tree".to_owned(),
            output: "the commits cannot be merged".to_owned(),
            code: 1,
        };
        Ok(Trial { tree: fields.next().ok_or_else(failed)?, conflicts: fields.collect() })
    }

    /// The paths with uncommitted changes in any checkout, each with whether it is staged.
    pub fn uncommitted(checkout: &Path, excludes: Option<&Path>) -> Result<Vec<(String, bool)>> {
        let git = Git::new(checkout).with(excludes.into_iter().flat_map(crate::checkout::excludes_option));
        let entries = git.list(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"])?;
        let entry = |entry: &String| Some((entry.get(3..)?.to_owned(), !entry.starts_with([' ', '?'])));
        Ok(entries.iter().filter_map(entry).collect())
    }

    /// Merges into the branch that `checkout` is on, with its hooks and signing, or changes nothing.
    ///
    /// Nothing may be staged there, and no file that the merge touches may have edits.
    pub fn merge_in(checkout: &Path, commit: &str, message: &str, squash: bool) -> Result<String> {
        let git = || Git::new(checkout);
        let unfinished = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
        if unfinished.iter().any(|name| git().run(["rev-parse", "--verify", "--quiet", name]).is_ok()) {
            let output = format!("a merge, cherry-pick or revert is unfinished in {}", checkout.display());
            return Err(Error::Failed { command: "merge".to_owned(), output, code: 1 });
        }
        let merge = ["merge", "--quiet", "--no-autostash", "--no-overwrite-ignore", "--no-edit"];
        let merged = if squash {
            let staged = git().run([&merge[..], &["--squash", "--ff", commit]].concat());
            staged
                .and_then(|_| git().run(["commit", "--quiet", "--cleanup=whitespace", "--message", message]))
        } else {
            git().run(
                [&merge[..], &["--no-ff", "--commit", "--cleanup=whitespace", "--message", message, commit]]
                    .concat(),
            )
        };
        if let Err(error) = merged {
            // This takes back what the merge staged, and keeps edits that are not staged.
            git().run(["reset", "--quiet", "--merge"])?;
            return Err(error);
        }
        git().run(["rev-parse", "HEAD"])
    }

    /// A commit of the person's on no branch, signed if theirs are. Its message, in `file`, goes past their hook first.
    pub fn commit_tree(&self, tree: &str, parents: &[&str], file: &Path) -> Result<String> {
        let file = file.to_string_lossy();
        self.git().run(["hook", "run", "--ignore-missing", "commit-msg", "--", &file])?;
        let signs = self.git().run(["config", "--bool", "commit.gpgSign"]).is_ok_and(|value| value == "true");
        let options = parents.iter().flat_map(|parent| ["-p", parent]).chain(signs.then_some("-S"));
        self.git()
            .run(["commit-tree", "-F", &file].into_iter().chain(options).chain([tree]))
            .map(|id| id.trim().to_owned())
    }

    /// The shell words that start the person's editor.
    pub fn editor(&self) -> Result<String> {
        self.git().run(["var", "GIT_EDITOR"])
    }

    pub fn set_ref(&self, name: &str, commit: &str) -> Result<()> {
        self.git().run(["update-ref", "--create-reflog", name, commit]).map(drop)
    }

    /// Keeps a tree under a ref, as a commit on top of `parent` that is on no branch.
    pub fn keep(&self, name: &str, tree: &str, parent: &str, message: &str) -> Result<()> {
        let commit = self.git().run(["commit-tree", "-p", parent, "-m", message, tree])?;
        self.set_ref(name, &commit)
    }
}
