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
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        // A build may leave files in a submodule.
        let entries = git.list(status.into_iter().chain(["--ignore-submodules=untracked"]))?;
        let entry = |entry: &String| Some((entry.get(3..)?.to_owned(), !entry.starts_with([' ', '?'])));
        Ok(entries.iter().filter_map(entry).collect())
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

    /// Has `git branch -d` take a branch for merged as long as this ref has all of it. Its own upstream comes first.
    pub fn mark_merged_by(&self, branch: &str, name: &str) -> Result<()> {
        let [remote, merge] = ["remote", "merge"].map(|key| format!("branch.{branch}.{key}"));
        if self.git().run(["config", &merge]).is_err() {
            self.git().run(["config", &remote, "."])?;
            self.git().run(["config", &merge, name])?;
        }
        Ok(())
    }
}
