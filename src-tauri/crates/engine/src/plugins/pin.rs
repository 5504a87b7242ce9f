//! What a run keeps of its plugins, so that neither an upgrade nor an edit changes its rules.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tripdeck_plugin_host::Table;

use super::active::Active;
use super::library::{Library, component, read_component};
use super::table::Enabled;
use crate::config::{Config, wrong};
use crate::files::{self, Durability};
use crate::{Host, PluginVersion, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub name: String,
    /// `None` if it is not installed, which blocks the run.
    pub digest: Option<String>,
    pub version: Option<String>,
    pub settings: Table,
    /// The names of its capabilities.
    pub granted: Vec<String>,
}

/// Pins each plugin that a configuration switches on, and checks its settings.
pub(crate) fn pin(host: &Host, config: &Config) -> Result<Vec<Pin>> {
    config.plugins.iter().map(|(name, table)| Pin::of(host, name, table.into())).collect()
}

/// Copies the pinned bytes into a run's own folder.
pub(crate) fn keep(host: &Host, pins: &[Pin], dir: &Path) -> Result<()> {
    for (name, digest) in pins.iter().filter_map(|pin| Some((&pin.name, pin.digest.as_ref()?))) {
        // One that was removed a moment ago is found missing when the run loads it.
        if let Some(bytes) = read_component(&Library::of(host).folder(name), digest)? {
            files::write(&component(dir, digest), &bytes, Durability::OnDisk)?;
        }
    }
    Ok(())
}

impl Pin {
    pub(super) fn of(host: &Host, name: &str, Enabled { sha256, settings, .. }: Enabled) -> Result<Self> {
        let library = Library::of(host);
        if let Some((version, bytes)) = library.intact(name, sha256.as_deref())? {
            let pin = Self::to(&version, settings);
            return Active::of(host, &pin, &bytes).map(|_| pin);
        }
        match sha256.zip(library.find(name, None)?).filter(|(wanted, latest)| *wanted != latest.digest) {
            Some((wanted, PluginVersion { digest, .. })) => Err(wrong(
                format!(
                    "[plugins.{name}] has the sha256 {wanted}, but the installed plugin's digest is {digest}"
                ),
                "Install the one that it names with `tripdeck plugin sync`, or correct the digest.",
            )),
            None => {
                Ok(Self { name: name.to_owned(), digest: None, version: None, settings, granted: Vec::new() })
            }
        }
    }

    pub(super) fn to(PluginVersion { digest, manifest, .. }: &PluginVersion, settings: Table) -> Self {
        Self {
            name: manifest.name.clone(),
            digest: Some(digest.clone()),
            version: Some(manifest.version.clone()),
            settings,
            granted: manifest.capabilities.iter().map(|capability| capability.name.clone()).collect(),
        }
    }
}
