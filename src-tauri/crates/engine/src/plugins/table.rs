//! A plugin's table in `tripdeck.toml`: Tripdeck's two keys, and the plugin's settings.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value as Json;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};
use tripdeck_plugin_host::{RESERVED_KEYS, Table};

use super::ProjectFiles;
use crate::config::edit::set;
use crate::config::{Config, as_digest, wrong};
use crate::sys::{Code, Problem, Result};

#[derive(Debug, Clone, Default)]
pub struct Enabled {
    pub source: Option<String>,
    pub sha256: Option<String>,
    pub settings: Table,
}

impl From<&Table> for Enabled {
    fn from(table: &Table) -> Self {
        let mut settings = table.clone();
        let [source, sha256] = RESERVED_KEYS.map(|key| Some(settings.remove(key)?.as_str()?.to_owned()));
        Self { source, sha256: sha256.as_deref().and_then(as_digest), settings }
    }
}

impl Enabled {
    /// The digest that it asks for: its own, or that of its source in the repository. With none, the latest will do.
    pub fn wanted(&self, project: &dyn ProjectFiles) -> Option<String> {
        let file = self.source.as_deref().map(str::trim).filter(|source| source.ends_with(".wasm"));
        self.sha256.clone().or_else(|| project.digest_of(file?))
    }
}

/// Those of the project at `root`, by name.
pub fn all(root: &Path) -> Result<BTreeMap<String, Enabled>> {
    Ok(Config::load(root)?.plugins.into_iter().map(|(name, table)| (name, Enabled::from(&table))).collect())
}

pub fn settings_of(json: &str) -> Result<Table> {
    serde_json::from_str(json)
        .map_err(|error| Problem::new(Code::Config, format!("The settings are not a JSON object: {error}.")))
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| wrong(error.message(), "Correct the file."))
}

/// A file's text with a plugin's table changed, and the rest as it is.
pub fn with(text: &str, name: &str, before: &Enabled, after: &Enabled) -> Result<String> {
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

pub fn without(text: &str, name: &str) -> Result<String> {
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
