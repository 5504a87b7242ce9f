//! Switches plugins on and off in `tripdeck.toml`, and keeps the rest of the file as it is.

use tripdeck_plugin_host::Table;

use super::plugin_sharing::share;
use super::plugins::not_installed;
use super::settings;
use crate::config::Pin;
use crate::plugins::table::{self, Enabled};
use crate::plugins::{Candidate, InFolder, Library, pin};
use crate::repository::Repository;
use crate::sys::{Code, PluginAction, Problem, Result, Suggestion};

pub fn enable(repository: &Repository, name: &str, settings: &str) -> Result<()> {
    let settings = table::settings_of(settings)?;
    let before = table_of(repository, name)?;
    enable_with(repository, name, before.is_none(), before, settings)
}

pub fn set(repository: &Repository, name: &str, assignments: &[String]) -> Result<()> {
    let before = table_of(repository, name)?;
    let settings = assigned(before.clone().unwrap_or_default().settings, assignments)?;
    // With nothing to set, what is wanted of a table that is there already is its source.
    enable_with(repository, name, before.is_none() || assignments.is_empty(), before, settings)
}

/// Each assignment is a `KEY=VALUE`.
pub(super) fn assigned(mut settings: Table, assignments: &[String]) -> Result<Table> {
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
    Ok(settings)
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
    candidate.check_settings(host, table.settings.clone(), &InFolder(&repository.git.root))?;
    candidate.install(host)?;
    if table.source.is_none() && table.sha256.is_none() {
        return Ok(());
    }
    let source = share(repository, version, candidate.bytes())?;
    let after = Enabled { source, sha256: Some(version.digest.clone()), settings: table.settings.clone() };
    settings::edit_project(repository, |text| table::with(text, name, &table, &after))
}

pub(super) fn table_of(repository: &Repository, name: &str) -> Result<Option<Enabled>> {
    Ok(table::all(&repository.git.root)?.remove(name))
}

/// The version that such a table would use, if it accepts the table's settings.
pub(super) fn pin_of(repository: &Repository, name: &str, table: Enabled) -> Result<Pin> {
    let pin = pin::one(repository.host(), name, table, &InFolder(&repository.git.root))?;
    if pin.digest.is_some() { Ok(pin) } else { Err(not_installed(name)) }
}

fn enable_with(
    repository: &Repository,
    name: &str,
    adds_source: bool,
    before: Option<Enabled>,
    settings: Table,
) -> Result<()> {
    let before = before.unwrap_or_default();
    let mut after = Enabled { settings, ..before.clone() };
    let pin = pin_of(repository, name, after.clone())?;
    if adds_source
        && after.source.is_none()
        && let Some((version, bytes)) = Library::of(repository.host()).intact(name, pin.digest.as_deref())?
        && let Some(source) = share(repository, &version, &bytes)?
    {
        after.source = Some(source);
        after.sha256 = Some(version.digest);
    }
    settings::edit_project(repository, |text| table::with(text, name, &before, &after))
}
