//! What refs say, now and by their logs.

use crate::{Objects, Result};

/// A branch here, or as a remote was last seen to have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Tip {
    /// As in `main` or `origin/main`.
    pub label: String,
    pub reference: String,
    pub commit: String,
}

impl Objects {
    /// The commit that a local branch is at.
    pub fn tip(&self, branch: &str) -> Option<String> {
        self.reference(&format!("refs/heads/{branch}"))
    }

    pub fn reference(&self, name: &str) -> Option<String> {
        self.0.refname_to_id(name).ok().map(|id| id.to_string())
    }

    /// The branch here, then on each remote.
    pub fn tips(&self, branch: &str) -> Vec<Tip> {
        let remotes = self.0.remotes();
        let names = remotes.iter().flat_map(|names| names.iter_bytes()).map(String::from_utf8_lossy);
        let local = ("refs/heads", branch.to_owned());
        let remote = names.map(|remote| ("refs/remotes", format!("{remote}/{branch}")));
        let tip = |(folder, label): (&str, String)| {
            let reference = format!("{folder}/{label}");
            Some(Tip { commit: self.reference(&reference)?, label, reference })
        };
        [local].into_iter().chain(remote).filter_map(tip).collect()
    }

    /// The commits that a ref has been at, as far as its log goes back.
    pub fn former_commits(&self, name: &str) -> Vec<String> {
        let log = self.log(name);
        // Once older entries have expired, the commit that the first one left is named nowhere else.
        let ids = log.iter().flat_map(|log| log.iter()).flat_map(|entry| [entry.id_new(), entry.id_old()]);
        let mut commits: Vec<String> = ids.filter(|id| !id.is_zero()).map(|id| id.to_string()).collect();
        commits.dedup();
        commits
    }

    /// The name that a branch has now, if `git branch -m` has changed it.
    pub fn renamed(&self, branch: &str) -> Option<String> {
        let words = format!("renamed refs/heads/{branch} to ");
        self.branches().ok()?.into_iter().find(|other| {
            let log = self.log(&format!("refs/heads/{other}"));
            log.iter().flat_map(|log| log.iter()).any(|entry| {
                String::from_utf8_lossy(entry.message_bytes().unwrap_or_default()).contains(&words)
            })
        })
    }

    fn log(&self, name: &str) -> Option<git2::Reflog> {
        // libgit2 would make the file.
        self.0.commondir().join("logs").join(name).is_file().then(|| self.0.reflog(name).ok())?
    }

    pub fn branches(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for branch in self.0.branches(Some(git2::BranchType::Local))? {
            names.push(String::from_utf8_lossy(branch?.0.name_bytes()?).into_owned());
        }
        names.sort();
        Ok(names)
    }

    /// The names of the refs that begin so.
    pub fn references(&self, prefix: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for reference in self.0.references_glob(&format!("{prefix}*"))? {
            names.push(String::from_utf8_lossy(reference?.name_bytes()).into_owned());
        }
        Ok(names)
    }
}
