//! What is installed, what is offered, and what a repository wants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use tripdeck_plugin_host::is_name;

use crate::config::{FILE_NAME, wrong};
use crate::plugins::table::{self, Enabled};
use crate::plugins::{self, Candidate, InFolder, Library, PluginSet, pin};
use crate::query::Place;
use crate::repository::Repository;
use crate::sys::{Code, Host, PluginAction, Problem, Result, Suggestion, files};
use crate::wire::{Convert, PluginEntry, PluginTable};

/// By name. Without `with_offers`, it compiles none but those that are switched on.
pub fn list(host: &Host, repository: Option<&Repository>, with_offers: bool) -> Result<Vec<PluginEntry>> {
    let project = InFolder(repository.map_or(Path::new(""), |repository| &repository.git.root));
    let tables = match repository {
        Some(repository) => table::all(&repository.git.root)?,
        None => BTreeMap::new(),
    };
    let names: BTreeSet<String> =
        Library::of(host).names().into_iter().chain(tables.keys().cloned()).collect();
    let mut entries = BTreeMap::new();
    for name in names {
        entries.insert(name.clone(), entry(host, &name, tables.get(&name), &project)?);
    }

    for name in if with_offers { first_party(host) } else { Vec::new() } {
        // A damaged file is not offered, and says why when it is asked for by name.
        let Ok(Candidate { offer, .. }) = Candidate::read(host, Path::new(""), &name, None) else { continue };
        let bare =
            PluginEntry { name: name.clone(), installed: None, offered: None, table: None, problem: None };
        let entry = entries.entry(name).or_insert(bare);
        if entry.installed.as_ref().is_none_or(|installed| installed.digest != offer.plugin.digest) {
            entry.offered = Some(offer.plugin.convert());
        }
    }
    Ok(entries.into_values().collect())
}

fn entry(host: &Host, name: &str, table: Option<&Enabled>, project: &InFolder) -> Result<PluginEntry> {
    let check =
        |table: &Enabled| PluginSet::installed(host, &[pin::one(host, name, table.clone(), project)?]);
    Ok(PluginEntry {
        name: name.to_owned(),
        installed: Library::of(host)
            .find(name, table.and_then(|table| table.wanted(project)).as_deref())?
            .convert(),
        offered: None,
        problem: table.and_then(|table| check(table).err()).map(|problem| problem.message),
        table: table.map(|table| PluginTable {
            settings: serde_json::json!(table.settings).to_string(),
            source: table.source.clone(),
            sha256: table.sha256.clone(),
        }),
    })
}

pub fn first_party(host: &Host) -> Vec<String> {
    plugins::first_party::names(host)
}

/// Each plugin that is switched on and not installed, read from where its table says.
pub fn missing(host: &Host, place: &Place) -> Result<Vec<Result<Candidate>>> {
    let root = match &place.repository {
        // The root of a workspace need not be a repository.
        Err(_) if place.folder.join(FILE_NAME).exists() => place.folder.clone(),
        repository => repository.clone()?.git.root,
    };
    let mut missing = Vec::new();
    for (name, table) in table::all(&root)? {
        if Library::of(host).intact(&name, table.wanted(&InFolder(&root)).as_deref())?.is_none() {
            missing.push(fetch(host, &root, &name, &table));
        }
    }
    Ok(missing)
}

/// Reads a plugin from where its table says.
pub(super) fn fetch(host: &Host, root: &Path, name: &str, table: &Enabled) -> Result<Candidate> {
    if table.source.is_none() && !first_party(host).iter().any(|own| own == name) {
        let cause = format!("[plugins.{name}] does not say where the plugin comes from");
        return Err(wrong(
            cause,
            "Install it from its file. Enabling it again then adds its source for the team.",
        )
        .suggest(Suggestion::plugin(PluginAction::Install, None)));
    }
    Candidate::read(host, root, table.source.as_deref().unwrap_or(name), table.sha256.as_deref())?.named(name)
}

pub fn remove(host: &Host, name: &str) -> Result<()> {
    let folder = Library::of(host).folder(name);
    if !is_name(name) || !folder.exists() {
        return Err(not_installed(name));
    }
    files::remove(&folder)
}

pub(super) fn not_installed(name: &str) -> Problem {
    Problem::new(Code::NotFound, format!("The plugin `{name}` is not installed."))
        .suggest(Suggestion::plugin(PluginAction::List, None))
        .suggest(Suggestion::plugin(PluginAction::Install, None))
}
