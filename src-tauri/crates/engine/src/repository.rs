//! A repository that a front end has open. Opening one runs nothing from it and writes nothing.

use std::path::Path;

use crate::run::{Run, credentials, relocation};
use crate::store::Store;
use crate::{Code, Host, Problem, RepositoryInfo, Result, files, rehearsal};

#[derive(Debug, Clone)]
pub struct Repository {
    pub(crate) host: Host,
    pub(crate) git: tripdeck_git::Repository,
}

impl Repository {
    /// The repository that `folder` is in.
    pub fn open(host: &Host, folder: &Path) -> Result<Self> {
        Ok(Self { host: host.clone(), git: tripdeck_git::Repository::discover(folder)? })
    }

    /// The same repository, as seen from its primary checkout.
    pub(crate) fn in_primary(&self) -> Self {
        Self { git: self.git.in_primary(), host: self.host.clone() }
    }

    pub fn info(&self) -> RepositoryInfo {
        let root = &self.git.root;
        let rehearsals = dunce::canonicalize(rehearsal::folder(&self.host));
        RepositoryInfo {
            root: root.display().to_string(),
            name: files::name_of(root),
            rehearsal: rehearsals.is_ok_and(|folder| root.starts_with(folder)),
        }
    }

    /// A run that Tripdeck began, if there is one of this name.
    pub(crate) fn find_own(&self, name: &str) -> Result<Option<Run>> {
        // The name becomes a path.
        if !crate::start::is_plain_name(name) {
            return Ok(None);
        }
        let store = Store::of(&self.git.common_dir, name);
        let Some(mut record) = store.record()? else { return Ok(None) };
        // Only records without this were stored with their keys, in a folder that others could read.
        if record.git_dir.is_none() {
            // On a read-only disk, or with faulty settings, the run still opens. The next command tries again.
            let _ = files::make_private_dir(&Store::home(&self.git.common_dir));
            if let Ok(Some(without_keys)) = credentials::remove_stored(&self.host, &store, &record) {
                record = without_keys;
            }
        }
        relocation::open(&self.host, &self.git, record).map(Some)
    }

    /// A run that Tripdeck can act on.
    pub(crate) fn own(&self, name: &str) -> Result<Run> {
        self.find_own(name)?.ok_or_else(|| match self.subject(name) {
            Ok(_) => Problem::new(
                Code::Refused,
                format!("`{name}` was begun by another tool or in another clone."),
            )
            .hint(format!("Unless it is done, `tripdeck resume {name}` takes it up.")),
            Err(problem) => problem,
        })
    }
}
