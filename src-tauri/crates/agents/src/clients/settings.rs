//! Reads the clients' settings, which are JSON with comments, or TOML.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::Result;

/// The files in which a project declares MCP servers, each with its key.
const PROJECT_FILES: [(&str, &str); 7] = [
    (".mcp.json", "mcpServers"),
    (".codex/config.toml", "mcp_servers"),
    (".gemini/settings.json", "mcpServers"),
    ("opencode.json", "mcp"),
    ("opencode.jsonc", "mcp"),
    (".opencode/opencode.json", "mcp"),
    (".opencode/opencode.jsonc", "mcp"),
];

/// MCP servers by name, each with every description of it that was found.
#[derive(Debug, Default, PartialEq)]
pub struct Servers(pub BTreeMap<String, Vec<Value>>);

impl Servers {
    /// A file that cannot be read declares none, and its client says what is wrong with it.
    pub fn of_project(read: impl Fn(&str) -> Option<Vec<u8>>) -> Self {
        let mut servers = Self::default();
        for (name, key) in PROJECT_FILES {
            if let Some(Ok(settings)) = read(name).map(|bytes| parse(Path::new(name), &bytes)) {
                servers.add(&settings[key]);
            }
        }
        servers
    }

    pub(super) fn of(table: &Value) -> Self {
        let mut servers = Self::default();
        servers.add(table);
        servers
    }

    pub(super) fn add(&mut self, table: &Value) {
        for (name, server) in table.as_object().into_iter().flatten() {
            self.0.entry(name.clone()).or_default().push(server.clone());
        }
    }

    /// A name as clients put it into the names of its tools.
    pub fn tool_prefix(name: &str) -> String {
        name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
    }
}

/// An empty table if there is no such file.
pub(super) fn read(path: &Path) -> Result<Value> {
    match std::fs::read(path) {
        Ok(bytes) => parse(path, &bytes),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(json!({})),
        Err(error) => Err(format!("{}: {error}", path.display())),
    }
}

pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Value> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let parsed: Result<Value> = if path.extension().is_some_and(|ending| ending == "toml") {
        toml::from_str(text).map_err(|error| error.message().to_owned())
    } else {
        jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|error| error.to_string())
    };
    match parsed {
        Ok(Value::Null) => Ok(json!({})),
        Ok(table @ Value::Object(_)) => Ok(table),
        Ok(_) => Err(format!("{} contains no table of settings", path.display())),
        Err(cause) => Err(format!("{} cannot be read: {cause}", path.display())),
    }
}

/// Tables are joined key by key, and any other value is replaced.
pub(super) fn merge(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Object(earlier), Value::Object(later)) => {
            later
                .into_iter()
                .for_each(|(key, value)| merge(earlier.entry(key).or_insert(Value::Null), value));
        }
        (earlier, later) => *earlier = later,
    }
}

/// Every text in a value, however deep.
pub(super) fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(table) => table.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
