//! Further agents that speak ACP. None of them is tested.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CatalogAgent {
    pub name: String,
    pub title: String,
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// A command, or the address of its instructions.
    pub install: String,
    /// What it is known to need in the sandbox: the variables with its key, its login's files, and its hosts.
    pub keys: Vec<String>,
    pub login: Vec<String>,
    pub hosts: Vec<String>,
}

pub fn catalog() -> &'static [CatalogAgent] {
    #[derive(Deserialize)]
    struct File {
        agents: Vec<CatalogAgent>,
    }
    static FILE: LazyLock<File> =
        LazyLock::new(|| toml::from_str(include_str!("catalog.toml")).expect("the catalog is valid"));
    &FILE.agents
}
