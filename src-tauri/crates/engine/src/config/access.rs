//! What this user's sandboxes keep for one project: their homes, the user's consent and grants, and learned hosts.
//!
//! It is in the user's data folder, where neither a clone nor an archive of the project can put anything.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tripdeck_sandbox::Grant;

use crate::sys::files::{self, Durability};
use crate::sys::{Host, Lock, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectAccess {
    /// The digests of the project's settings that the user has agreed to.
    pub agreed: BTreeSet<String>,
    pub granted: BTreeSet<Grant>,
    /// What the set-up and the checks have reached on the base.
    pub learned: BTreeSet<String>,
    /// The digests of what was tried to learn that.
    pub tried: Vec<String>,
}

pub struct ProjectSandboxes {
    pub folder: PathBuf,
}

impl ProjectSandboxes {
    /// `root` is the folder with the project's `tripdeck.toml`.
    pub fn of(host: &Host, root: &Path) -> Self {
        let root = tripdeck_git::folders::real(root);
        // With the time, so that another project in the same place inherits nothing.
        let made = root.metadata().and_then(|found| found.created()).ok();
        let made = made.and_then(|time| jiff::Timestamp::try_from(time).ok()).unwrap_or_default();
        let id = tripdeck_plugin_host::digest(format!("{} {made}", root.display()).as_bytes());
        Self { folder: host.data_dir().join("sandboxes").join(format!("{}-{id:.12}", files::name_of(&root))) }
    }

    pub fn access(&self) -> Result<ProjectAccess> {
        Ok(files::read_json(&self.folder.join("access.json"))?.unwrap_or_default())
    }

    pub fn update(&self, change: impl FnOnce(&mut ProjectAccess)) -> Result<()> {
        files::make_private_dir(&self.folder)?;
        let _lock = Lock::wait_for(&self.folder.join("access.lock"))?;
        let mut access = self.access()?;
        change(&mut access);
        files::write_json(&self.folder.join("access.json"), &access, Durability::OnDisk)
    }
}
