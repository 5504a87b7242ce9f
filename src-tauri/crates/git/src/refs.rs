//! What refs say, now and by their logs.

use std::path::Path;

use crate::{CommitId, Objects, Result};

/// A branch here, or as a remote was last seen to have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Tip {
    /// As in `main` or `origin/main`.
    pub label: String,
    pub reference: String,
    pub commit: CommitId,
}

fn has_reftable(git_dir: &Path) -> bool {
    git_dir.join("reftable").is_dir()
}

/// One of a checkout's own refs, such as `HEAD`: a commit's id, or `ref: ` and another ref's name.
pub(crate) fn own_ref(git_dir: &Path, name: &str) -> std::io::Result<String> {
    if !has_reftable(git_dir) {
        return Ok(std::fs::read_to_string(git_dir.join(name))?.trim().to_owned());
    }
    let read = || {
        let flags = git2::RepositoryOpenFlags::NO_SEARCH | git2::RepositoryOpenFlags::BARE;
        let library = git2::Repository::open_ext(git_dir, flags, std::iter::empty::<&Path>())?;
        let found = library.find_reference(name)?;
        Ok::<_, git2::Error>(match found.target() {
            Some(id) => id.to_string(),
            None => {
                format!("ref: {}", String::from_utf8_lossy(found.symbolic_target_bytes().unwrap_or_default()))
            }
        })
    };
    read().map_err(std::io::Error::other)
}

#[derive(Clone)]
pub struct Refs(pub(crate) Objects);

impl Refs {
    /// The commit that a local branch is at.
    pub fn branch(&self, branch: &str) -> Option<CommitId> {
        self.get(&format!("refs/heads/{branch}"))
    }

    pub fn get(&self, name: &str) -> Option<CommitId> {
        self.0.library().ok()?.refname_to_id(name).ok().map(CommitId::new)
    }

    /// The branch here, then on each remote.
    pub fn tips(&self, branch: &str) -> Vec<Tip> {
        let remotes = self.0.library().ok().and_then(|library| library.remotes().ok());
        let names = remotes.iter().flat_map(|names| names.iter_bytes()).map(String::from_utf8_lossy);
        let local = ("refs/heads", branch.to_owned());
        let remote = names.map(|remote| ("refs/remotes", format!("{remote}/{branch}")));
        let tip = |(folder, label): (&str, String)| {
            let reference = format!("{folder}/{label}");
            Some(Tip { commit: self.get(&reference)?, label, reference })
        };
        [local].into_iter().chain(remote).filter_map(tip).collect()
    }

    /// The commits that a ref has been at, as far as its log goes back.
    pub fn former_commits(&self, name: &str) -> Vec<CommitId> {
        let log = self.log(name);
        // Once older entries have expired, the commit that the first one left is named nowhere else.
        let ids = log.iter().flat_map(|log| log.iter()).flat_map(|entry| [entry.id_new(), entry.id_old()]);
        let mut commits: Vec<CommitId> = ids.filter(|id| !id.is_zero()).map(CommitId::new).collect();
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

    fn log(&self, name: &str) -> Option<git2::Reflog<'_>> {
        let library = self.0.library().ok()?;
        // libgit2 would make the file.
        if !has_reftable(library.commondir()) && !library.commondir().join("logs").join(name).is_file() {
            return None;
        }
        library.reflog(name).ok()
    }

    pub fn branches(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for branch in self.0.library()?.branches(Some(git2::BranchType::Local))? {
            names.push(String::from_utf8_lossy(branch?.0.name_bytes()?).into_owned());
        }
        names.sort();
        Ok(names)
    }

    /// The names of the refs that begin so.
    pub fn below(&self, prefix: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for reference in self.0.library()?.references_glob(&format!("{prefix}*"))? {
            names.push(String::from_utf8_lossy(reference?.name_bytes()).into_owned());
        }
        Ok(names)
    }
}
