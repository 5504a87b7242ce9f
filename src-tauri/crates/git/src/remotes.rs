//! Fetches from a remote, and pushes to it.

use crate::{Repository, Result};

impl Repository {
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
}
