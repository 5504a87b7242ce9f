//! What is installed, what is offered, and what a repository wants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use tripdeck_plugin_host::is_name;

use super::library::Library;
use super::source::first_party;
use super::table::Enabled;
use super::{Candidate, Guard, Pin};
use crate::config::{Config, wrong};
use crate::{Code, Host, PluginEntry, PluginTable, Problem, Repository, Result, files};

impl Host {
    /// Those that are installed or that `repository` switches on, by name. It compiles no others.
    pub fn plugins(&self, repository: Option<&Repository>) -> Result<Vec<PluginEntry>> {
        let tables = repository.map(Repository::plugin_tables).transpose()?.unwrap_or_default();
        let library = Library::of(self);
        let entry = |name: String| {
            let table = tables.get(&name);
            let check = |table: &Enabled| Guard::installed(self, &[Pin::of(self, &name, table.clone())?]);
            Ok(PluginEntry {
                installed: library.find(&name, table.and_then(|table| table.sha256.as_deref()))?,
                offered: None,
                problem: table.and_then(|table| check(table).err()).map(|problem| problem.message),
                table: table.map(|table| PluginTable {
                    settings: serde_json::json!(table.settings).to_string(),
                    source: table.source.clone(),
                    sha256: table.sha256.clone(),
                }),
                name,
            })
        };
        let names: BTreeSet<String> = library.names().into_iter().chain(tables.keys().cloned()).collect();
        names.into_iter().map(entry).collect()
    }

    /// [`plugins`](Self::plugins), and those that come with Tripdeck.
    pub fn plugins_with_offers(&self, repository: Option<&Repository>) -> Result<Vec<PluginEntry>> {
        let mut entries: BTreeMap<_, _> =
            self.plugins(repository)?.into_iter().map(|it| (it.name.clone(), it)).collect();
        for name in self.first_party_plugins() {
            // A damaged file is not offered, and says why when it is asked for by name.
            let Ok(Candidate { offer, .. }) = self.inspect_plugin(Path::new(""), &name, None) else {
                continue;
            };
            let bare = PluginEntry {
                name: name.clone(),
                installed: None,
                offered: None,
                table: None,
                problem: None,
            };
            let entry = entries.entry(name).or_insert(bare);
            let is_installed = entry.installed.as_ref().is_some_and(|it| it.digest == offer.plugin.digest);
            entry.offered = (!is_installed).then_some(offer.plugin);
        }
        Ok(entries.into_values().collect())
    }

    pub fn first_party_plugins(&self) -> Vec<String> {
        first_party(self).into_iter().map(|(name, _)| name).collect()
    }

    /// Each plugin that `root` switches on and that is not installed, read from where its table says.
    pub fn missing_plugins(&self, root: &Path) -> Result<Vec<Result<Candidate>>> {
        let fetch = |name: &String, table: &Enabled| {
            if table.source.is_none() && !self.first_party_plugins().contains(name) {
                let hint = "Add `source` and `sha256` to it, or run `tripdeck plugin install` with its file.";
                return Err(wrong(
                    format!("[plugins.{name}] does not say where the plugin comes from"),
                    hint,
                ));
            }
            let source = table.source.as_ref().unwrap_or(name);
            self.inspect_plugin(root, source, table.sha256.as_deref())?.named(name)
        };
        let mut missing = Vec::new();
        for (name, table) in tables(root)? {
            if Library::of(self).intact(&name, table.sha256.as_deref())?.is_none() {
                missing.push(fetch(&name, &table));
            }
        }
        Ok(missing)
    }

    /// Uninstalls every version. Runs keep their copies, and a table that names it stays, to block new ones.
    pub fn remove_plugin(&self, name: &str) -> Result<()> {
        let folder = Library::of(self).folder(name);
        if !is_name(name) || !folder.exists() {
            return Err(not_installed(name));
        }
        files::remove(&folder)
    }
}

impl Repository {
    pub(super) fn plugin_tables(&self) -> Result<BTreeMap<String, Enabled>> {
        tables(&self.git.root)
    }
}

impl Candidate {
    /// Refuses a file that holds another plugin than the one that was asked for.
    pub fn named(self, name: &str) -> Result<Self> {
        let plugin = &self.offer.plugin;
        if plugin.manifest.name == name {
            return Ok(self);
        }
        let cause = format!("{} is the plugin `{}`, not `{name}`.", plugin.source, plugin.manifest.name);
        Err(Problem::new(Code::Refused, cause).hint("Correct the name or the source."))
    }
}

fn tables(root: &Path) -> Result<BTreeMap<String, Enabled>> {
    Ok(Config::load(root)?.plugins.into_iter().map(|(name, table)| (name, Enabled::from(&table))).collect())
}

pub(super) fn not_installed(name: &str) -> Problem {
    Problem::new(Code::NotFound, format!("The plugin `{name}` is not installed."))
        .hint("`tripdeck plugin list` shows those that are, and `tripdeck plugin install` adds one.")
}
