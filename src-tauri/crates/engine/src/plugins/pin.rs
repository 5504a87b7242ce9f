//! Pins the plugins that a configuration switches on to the versions that are installed.

use std::path::Path;

use tripdeck_plugin_host::Table;

use super::PluginVersion;
use super::active::{Active, failure};
use super::compile::compile;
use super::file_settings::{self, ProjectFiles};
use super::library::{Library, component, read_component};
use super::table::Enabled;
use crate::config::{Config, Pin, wrong};
use crate::sys::files::{self, Durability};
use crate::sys::{Host, PluginAction, Result, Suggestion};

/// `project` has the files that settings name. They belong with `config`, so both come from the same place.
pub fn all(host: &Host, config: &Config, project: &dyn ProjectFiles) -> Result<Vec<Pin>> {
    config.plugins.iter().map(|(name, table)| one(host, name, table.into(), project)).collect()
}

/// It also checks the plugin's settings.
pub fn one(host: &Host, name: &str, table: Enabled, project: &dyn ProjectFiles) -> Result<Pin> {
    let sha256 = table.wanted(project);
    let has_own_digest = table.sha256.is_some();
    let settings = table.settings;
    let library = Library::of(host);
    if let Some((version, bytes)) = library.intact(name, sha256.as_deref())? {
        return checked(host, to(&version, settings), &bytes, project);
    }
    if let Some(wanted) = sha256
        && let Some(PluginVersion { digest, .. }) = library.find(name, None)?
        && wanted != digest
        && has_own_digest
    {
        let cause = format!(
            "[plugins.{name}] has the sha256 {wanted}, but the installed plugin's digest is {digest}"
        );
        return Err(wrong(cause, "Install the one that it names, or correct the digest.")
            .suggest(Suggestion::plugin(PluginAction::Sync, None)));
    }
    Ok(Pin { name: name.to_owned(), digest: None, version: None, settings, granted: Vec::new() })
}

/// With the settings that come from files, if the plugin accepts them all.
pub(super) fn checked(host: &Host, mut pin: Pin, bytes: &[u8], project: &dyn ProjectFiles) -> Result<Pin> {
    let plugin = compile(host, bytes).map_err(|refusal| failure(&pin, refusal))?;
    pin.settings = file_settings::filled(&plugin, pin.settings, project)?;
    Active::of(host, &pin, bytes)?;
    Ok(pin)
}

pub(super) fn to(PluginVersion { digest, manifest, .. }: &PluginVersion, settings: Table) -> Pin {
    Pin {
        name: manifest.name.clone(),
        digest: Some(digest.clone()),
        version: Some(manifest.version.clone()),
        settings,
        granted: manifest.capabilities.iter().map(|capability| capability.name.clone()).collect(),
    }
}

/// Copies the pinned bytes into a run's own folder.
pub fn copy_to(host: &Host, pins: &[Pin], dir: &Path) -> Result<()> {
    for (name, digest) in pins.iter().filter_map(|pin| Some((&pin.name, pin.digest.as_ref()?))) {
        // One that was removed a moment ago is found missing when the run loads it.
        if let Some(bytes) = read_component(&Library::of(host).folder(name), digest)? {
            files::write(&component(dir, digest), &bytes, Durability::OnDisk)?;
        }
    }
    Ok(())
}
