//! The plugins that the user has agreed to, in their data folder.
//!
//! ```text
//! plugins/NAME/DIGEST.wasm    each version, since two repositories may each name their own
//! plugins/NAME/DIGEST.json    its manifest and source: the record of what was granted
//! plugins/NAME/latest         the digest of the one installed last
//! ```

use std::path::{Path, PathBuf};

use tripdeck_plugin_host::{digest, is_name};

use super::PluginVersion;
use crate::sys::files::{self, Durability};
use crate::sys::{Host, Result};

pub struct Library(PathBuf);

impl Library {
    pub fn of(host: &Host) -> Self {
        Self(host.data_dir().join("plugins"))
    }

    pub fn names(&self) -> Vec<String> {
        files::readable_entries(&self.0)
            .iter()
            .map(|path| files::name_of(path))
            .filter(|name| is_name(name))
            .collect()
    }

    /// The version with this digest or, if none is asked for, the latest.
    pub fn find(&self, name: &str, digest: Option<&str>) -> Result<Option<PluginVersion>> {
        if !is_name(name) {
            return Ok(None);
        }
        let folder = self.folder(name);
        let latest = files::read_text(&folder.join("latest"))?;
        match digest.or(latest.as_deref()) {
            Some(digest) if component(&folder, digest).exists() => {
                files::read_json(&folder.join(format!("{digest}.json")))
            }
            _ => Ok(None),
        }
    }

    /// As [`find`](Self::find), with the bytes. Any others than those that the user agreed to count as none.
    pub fn intact(&self, name: &str, digest: Option<&str>) -> Result<Option<(PluginVersion, Vec<u8>)>> {
        let Some(version) = self.find(name, digest)? else { return Ok(None) };
        Ok(read_component(&self.folder(name), &version.digest)?.map(|bytes| (version, bytes)))
    }

    /// Where the versions of a plugin lie.
    pub fn folder(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn add(&self, version: &PluginVersion, bytes: &[u8]) -> Result<()> {
        let folder = self.folder(&version.manifest.name);
        let digest = &version.digest;
        files::write(&component(&folder, digest), bytes, Durability::OnDisk)?;
        files::write_json(&folder.join(format!("{digest}.json")), version, Durability::OnDisk)?;
        files::write(&folder.join("latest"), digest.as_bytes(), Durability::OnDisk)
    }
}

pub(super) fn component(folder: &Path, digest: &str) -> PathBuf {
    folder.join(format!("{digest}.wasm"))
}

/// The bytes with this digest, if the folder holds them and they are still what they were.
pub(super) fn read_component(folder: &Path, expected: &str) -> Result<Option<Vec<u8>>> {
    Ok(files::read(&component(folder, expected))?.filter(|bytes| digest(bytes) == expected))
}
