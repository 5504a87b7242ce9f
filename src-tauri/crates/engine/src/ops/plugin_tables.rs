//! Switches plugins on and off in `tripdeck.toml`, and keeps the rest of the file as it is.

use std::path::Path;

use tripdeck_plugin_host::Table;

use super::plugins::not_installed;
use super::settings;
use crate::config::Pin;
use crate::plugins::table::{self, Enabled};
use crate::plugins::{Candidate, Library, PluginVersion, pin};
use crate::repository::Repository;
use crate::sys::{Code, PluginAction, Problem, Result, Suggestion};

pub fn enable(repository: &Repository, name: &str, settings: &str) -> Result<()> {
    enable_with(repository, name, table::settings_of(settings)?)
}

pub fn set(repository: &Repository, name: &str, assignments: &[String]) -> Result<()> {
    let mut settings = table_of(repository, name)?.unwrap_or_default().settings;
    for assignment in assignments {
        let (key, value) = assignment.split_once('=').ok_or_else(|| {
            Problem::new(Code::Config, format!("`{assignment}` is not a setting."))
                .hint("Write it as in tripdeck.toml: 'paths=[\"infra/**\"]'.")
        })?;
        // A text needs no quotes, which the shell would only take away.
        let parsed =
            toml::from_str::<Table>(&format!("it = {value}")).ok().and_then(|mut it| it.remove("it"));
        settings.insert(key.trim().to_owned(), parsed.unwrap_or_else(|| value.trim().into()));
    }
    enable_with(repository, name, settings)
}

pub fn disable(repository: &Repository, name: &str) -> Result<()> {
    if table_of(repository, name)?.is_none() {
        return Err(Problem::new(Code::NotFound, format!("The plugin `{name}` is not switched on here."))
            .suggest(Suggestion::plugin(PluginAction::List, None)));
    }
    settings::edit_project(repository, |text| table::without(text, name))
}

/// Installs another version, and makes it the one that this repository's table names, if it names one.
pub fn upgrade(repository: &Repository, candidate: &Candidate) -> Result<()> {
    let host = repository.host();
    let version = &candidate.offer.plugin;
    let name = &version.manifest.name;
    let Some(table) = table_of(repository, name)? else { return candidate.install(host) };
    candidate.check_settings(host, table.settings.clone())?;
    candidate.install(host)?;
    if table.source.is_none() && table.sha256.is_none() {
        return Ok(());
    }
    write(
        repository,
        name,
        &Enabled {
            source: shared_source(repository, version),
            sha256: Some(version.digest.clone()),
            ..table
        },
    )
}

pub(super) fn table_of(repository: &Repository, name: &str) -> Result<Option<Enabled>> {
    Ok(table::all(&repository.git.root)?.remove(name))
}

/// The version that this repository would use, with these settings if it accepts them.
pub(super) fn pin_with(repository: &Repository, name: &str, settings: Table) -> Result<Pin> {
    let table = table_of(repository, name)?.unwrap_or_default();
    let pin = pin::one(repository.host(), name, Enabled { settings, ..table })?;
    if pin.digest.is_some() { Ok(pin) } else { Err(not_installed(name)) }
}

fn enable_with(repository: &Repository, name: &str, settings: Table) -> Result<()> {
    let pin = pin_with(repository, name, settings.clone())?;
    if let Some(table) = table_of(repository, name)? {
        return write(repository, name, &Enabled { settings, ..table });
    }
    let source = Library::of(repository.host())
        .find(name, None)?
        .and_then(|version| shared_source(repository, &version));
    let sha256 = if source.is_some() { pin.digest } else { None };
    write(repository, name, &Enabled { source, sha256, settings })
}

/// Where the rest of the team can get it: an address, or a file in this repository.
fn shared_source(repository: &Repository, version: &PluginVersion) -> Option<String> {
    if version.source.starts_with("https://") {
        return Some(version.source.clone());
    }
    Some(
        Path::new(&version.source)
            .strip_prefix(&repository.git.root)
            .ok()?
            .to_string_lossy()
            .replace('\\', "/"),
    )
}

fn write(repository: &Repository, name: &str, after: &Enabled) -> Result<()> {
    let before = table_of(repository, name)?.unwrap_or_default();
    settings::edit_project(repository, |text| table::with(text, name, &before, after))
}
