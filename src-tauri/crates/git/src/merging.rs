//! Comparing and joining branches, and sending one to a remote.

use std::path::Path;

use crate::command::Git;
use crate::{Error, Repository, Result};

/// One file in a diff.
#[derive(Debug, Clone, PartialEq)]
pub struct FileChange {
    /// Git's letter: `A`, `D`, `R`, or another for a change in place.
    pub status: char,
    pub path: String,
    pub old_path: Option<String>,
    /// The id of its new content.
    pub content: String,
    /// Lines added and deleted; `None` for a binary file.
    pub lines: Option<(u32, u32)>,
}

/// What merging two commits would give, found without touching a checkout.
pub struct Trial {
    /// With conflict markers in the files that conflict.
    pub tree: String,
    pub conflicts: Vec<String>,
}

impl Repository {
    pub fn file_changes(&self, from: &str, to: &str) -> Result<Vec<FileChange>> {
        let output =
            self.git().run(["diff-tree", "-r", "-z", "--raw", "--numstat", "--find-renames", from, to])?;
        // All the raw records come first, then the counts in the same order.
        let (mut fields, mut changes, mut counted) = (output.split('\0'), Vec::<FileChange>::new(), 0);
        while let Some(field) = fields.next() {
            if let Some([_, _, _, content, status]) =
                field.strip_prefix(':').map(|raw| raw.split(' ').collect::<Vec<_>>()).as_deref()
            {
                let (status, content) = (status.chars().next().unwrap_or('M'), (*content).to_owned());
                let old_path = if status == 'R' { fields.next().map(str::to_owned) } else { None };
                changes.push(FileChange {
                    status,
                    path: fields.next().unwrap_or_default().to_owned(),
                    old_path,
                    content,
                    lines: None,
                });
            } else if let Some(change) = changes.get_mut(counted) {
                let mut counts = field.split('\t').map(str::parse);
                change.lines = counts
                    .next()
                    .and_then(std::result::Result::ok)
                    .zip(counts.next().and_then(std::result::Result::ok));
                if change.old_path.is_some() {
                    fields.nth(1);
                }
                counted += 1;
            }
        }
        Ok(changes)
    }

    pub fn file_diff(&self, from: &str, to: &str, paths: &[&str]) -> Result<String> {
        let git = self.git().with(["-c", "core.quotePath=false", "--literal-pathspecs"]);
        let bytes = git.bytes([&["diff-tree", "-p", "--find-renames", from, to, "--"], paths].concat())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.git().run(["merge-base", one, other]).ok()
    }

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

    /// The remote that `branch` follows, or else `origin`, or else the only one.
    pub fn remote_for(&self, branch: &str) -> Option<String> {
        let remotes = self.git().run(["remote"]).ok()?;
        let remotes: Vec<&str> = remotes.lines().collect();
        let followed = self.git().run(["config", &format!("branch.{branch}.remote")]).unwrap_or_default();
        let named = [followed.as_str(), "origin"].into_iter().find(|name| remotes.contains(name));
        named.or(remotes.first().copied().filter(|_| remotes.len() == 1)).map(str::to_owned)
    }

    /// Fetches one ref of a remote into one here, and returns its commit.
    pub fn fetch(&self, remote: &str, theirs: &str, ours: &str) -> Result<String> {
        self.git().run([
            "fetch",
            "--quiet",
            "--no-write-fetch-head",
            "--no-tags",
            "--",
            remote,
            &format!("+{theirs}:{ours}"),
        ])?;
        self.git().run(["rev-parse", "--verify", ours])
    }

    pub fn is_on_remote(&self, remote: &str, branch: &str) -> Result<bool> {
        Ok(!self.git().run(["ls-remote", "--", remote, &format!("refs/heads/{branch}")])?.is_empty())
    }

    /// Never by force.
    pub fn push(&self, remote: &str, commit: &str, branch: &str) -> Result<()> {
        self.git().run(["push", "--quiet", "--", remote, &format!("{commit}:refs/heads/{branch}")]).map(drop)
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

    /// Whether two diffs change the same lines in the same surroundings, wherever in the files those are.
    pub fn is_same_change(&self, one: (&str, &str), other: (&str, &str)) -> Result<bool> {
        let lines = |(from, to)| -> Result<Vec<Vec<u8>>> {
            let is_content = |line: &&[u8]| !line.starts_with(b"index ") && !line.starts_with(b"@@ ");
            Ok(self
                .patch(from, to)?
                .split(|byte| *byte == b'\n')
                .filter(is_content)
                .map(<[u8]>::to_vec)
                .collect())
        };
        Ok(lines(one)? == lines(other)?)
    }

    /// Keeps a tree under a ref, as a commit on top of `parent` that is on no branch.
    pub fn keep(&self, name: &str, tree: &str, parent: &str, message: &str) -> Result<()> {
        let commit = self.git().run(["commit-tree", "-p", parent, "-m", message, tree])?;
        self.set_ref(name, &commit)
    }
}
