//! Switches plugins on and off in `tripdeck.toml`, and keeps the rest of the file as it is.

use std::path::Path;

use serde_json::Value as Json;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};
use tripdeck_plugin_host::Table;

use super::active::Active;
use super::library::Library;
use super::list::not_installed;
use super::table::Enabled;
use super::{Candidate, Pin};
use crate::config::wrong;
use crate::settings::set;
use crate::{Code, PluginVersion, Problem, Repository, Result};

impl Repository {
    /// Switches a plugin on, or replaces its settings, which are the text of a JSON object.
    pub fn enable_plugin(&self, name: &str, settings: &str) -> Result<()> {
        self.enable(name, settings_of(settings)?)
    }

    /// Switches a plugin on, and changes only the settings that are given, each as `KEY=VALUE`.
    pub fn set_plugin(&self, name: &str, assignments: &[String]) -> Result<()> {
        let mut settings = self.plugin_tables()?.remove(name).unwrap_or_default().settings;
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
        self.enable(name, settings)
    }

    pub fn disable_plugin(&self, name: &str) -> Result<()> {
        if !self.plugin_tables()?.contains_key(name) {
            return Err(Problem::new(
                Code::NotFound,
                format!("The plugin `{name}` is not switched on here."),
            )
            .hint("`tripdeck plugin list` shows those that are."));
        }
        self.edit_settings(|text| without(text, name))
    }

    /// Installs another version, and makes it the one that this repository's table names, if it names one.
    pub fn upgrade_plugin(&self, candidate: &Candidate) -> Result<()> {
        let (version, tables) = (&candidate.offer.plugin, self.plugin_tables()?);
        let Some(table) = tables.get(&version.manifest.name) else { return candidate.install(&self.host) };
        Active::of(&self.host, &Pin::to(version, table.settings.clone()), &candidate.bytes)?;
        candidate.install(&self.host)?;
        if table.source.is_none() && table.sha256.is_none() {
            return Ok(());
        }
        let (source, sha256) = (self.shared_source(version), Some(version.digest.clone()));
        self.write_table(
            &version.manifest.name,
            &Enabled { source, sha256, settings: table.settings.clone() },
        )
    }

    /// The version that this repository would use, with these settings if it accepts them.
    pub(super) fn pin_with(&self, name: &str, settings: Table) -> Result<Pin> {
        let table = self.plugin_tables()?.remove(name).unwrap_or_default();
        let pin = Pin::of(&self.host, name, Enabled { settings, ..table })?;
        if pin.digest.is_some() { Ok(pin) } else { Err(not_installed(name)) }
    }

    fn enable(&self, name: &str, settings: Table) -> Result<()> {
        let pin = self.pin_with(name, settings.clone())?;
        let table = match self.plugin_tables()?.remove(name) {
            Some(table) => table,
            None => {
                let source = Library::of(&self.host).find(name, None)?.and_then(|it| self.shared_source(&it));
                Enabled { sha256: pin.digest.filter(|_| source.is_some()), source, ..Enabled::default() }
            }
        };
        self.write_table(name, &Enabled { settings, ..table })
    }

    /// Where the rest of the team can get it: an address, or a file in this repository.
    fn shared_source(&self, version: &PluginVersion) -> Option<String> {
        let inside = Path::new(&version.source).strip_prefix(&self.git.root).ok();
        let address = Some(&version.source).filter(|source| source.starts_with("https://"));
        address.cloned().or_else(|| Some(inside?.to_string_lossy().replace('\\', "/")))
    }

    fn write_table(&self, name: &str, table: &Enabled) -> Result<()> {
        let before = self.plugin_tables()?.remove(name).unwrap_or_default();
        self.edit_settings(|text| with(text, name, &before, table))
    }
}

pub(super) fn settings_of(json: &str) -> Result<Table> {
    serde_json::from_str(json)
        .map_err(|error| Problem::new(Code::Config, format!("The settings are not a JSON object: {error}.")))
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| wrong(error.message(), "Correct the file."))
}

fn with(text: &str, name: &str, before: &Enabled, after: &Enabled) -> Result<String> {
    let mut document = parse(text)?;
    let mut parent = toml_edit::Table::new();
    parent.set_implicit(true);
    let plugins = document.entry("plugins").or_insert(Item::Table(parent)).as_table_like_mut();
    if let Some(plugins) = plugins.filter(|plugins| !plugins.contains_key(name)) {
        plugins.insert(name, toml_edit::table());
    }
    let path = |key: &str| ["plugins", name, key].map(str::to_owned);
    for (key, old, new) in
        [("source", &before.source, &after.source), ("sha256", &before.sha256, &after.sha256)]
    {
        if old != new {
            set(document.as_table_mut(), &path(key), new.as_deref().map(Value::from));
        }
    }
    for key in before.settings.keys().chain(after.settings.keys()) {
        if before.settings.get(key) != after.settings.get(key) {
            set(document.as_table_mut(), &path(key), after.settings.get(key).and_then(as_toml));
        }
    }
    Ok(document.to_string())
}

fn without(text: &str, name: &str) -> Result<String> {
    let mut document = parse(text)?;
    let removed =
        document.get_mut("plugins").and_then(Item::as_table_like_mut).and_then(|all| all.remove(name));
    // The comments above a table go with it, but not those at the head of the file that a blank line sets off.
    let above = removed.as_ref().and_then(|table| table.as_table()?.decor().prefix()?.as_str());
    let head = above
        .and_then(|above| above.rsplit_once("\n\n"))
        .filter(|(head, _)| !head.is_empty() && text.starts_with(head));
    let rest = document.to_string();
    Ok(head.map_or_else(|| rest.clone(), |(head, _)| format!("{head}\n{rest}")))
}

fn as_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?,
        Json::String(text) => text.into(),
        Json::Array(items) => Array::from_iter(items.iter().filter_map(as_toml)).into(),
        Json::Object(fields) => {
            InlineTable::from_iter(fields.iter().filter_map(|(key, value)| Some((key, as_toml(value)?))))
                .into()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(settings: &str) -> Enabled {
        Enabled::from(&settings_of(settings).unwrap())
    }

    #[test]
    fn a_plugin_without_settings_still_gets_its_table() {
        let text = with("[checks]\na = 'b'\n", "secret-scan", &table("{}"), &table("{}")).unwrap();
        assert_eq!(text, "[checks]\na = 'b'\n\n[plugins.secret-scan]\n");
    }

    #[test]
    fn only_the_settings_that_changed_are_written() {
        let text = "[plugins.a]\n# Why\nfiles = 3 # few\npaths = [\n  'x',\n]\nold = true\n";
        let before = table(r#"{ "files": 3, "paths": ["x"], "old": true }"#);
        let after = table(r#"{ "files": 4, "paths": ["x"], "sections": { "design": ["Risks"] } }"#);
        assert_eq!(
            with(text, "a", &before, &after).unwrap(),
            "[plugins.a]\n# Why\nfiles = 4 # few\npaths = [\n  'x',\n]\nsections = { design = [\"Risks\"] }\n"
        );
    }

    #[test]
    fn a_table_takes_only_its_own_comment_with_it() {
        let text = "# Our rules\n\n# Keeps infra safe\n[plugins.a]\nx = 1\n\n[plugins.b]\n";
        assert_eq!(without(text, "a").unwrap(), "# Our rules\n\n[plugins.b]\n");
    }
}
