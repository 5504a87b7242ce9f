//! `[sandbox]`, and the grants in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tripdeck_sandbox::{Grant, GrantKey, is_host_pattern};

use super::{AgentTable, Config, wrong};
use crate::sys::Result;

/// In the user's own settings, `enabled` and `network` may be left to the project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SandboxTable {
    /// It is on unless this says otherwise.
    pub enabled: Option<bool>,
    pub network: Option<NetworkMode>,
    /// Files and folders. `~` is the home folder, and a relative path starts at the repository's root.
    pub readable: Vec<String>,
    pub writable: Vec<String>,
    /// Variables that are passed on although they look like credentials.
    pub env: Vec<String>,
    /// Names, names that begin with `*.`, and addresses.
    pub hosts: Vec<String>,
    /// Services on this machine's loopback.
    pub ports: Vec<u16>,
    pub sockets: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum NetworkMode {
    Listed,
    Open,
}

/// Variables to set, or the names of credentials to pass on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected strings: a table such as `{ KEY = \"value\" }`, or a list of names")]
pub enum AgentEnv {
    Values(BTreeMap<String, String>),
    Names(Vec<String>),
}

impl Default for AgentEnv {
    fn default() -> Self {
        Self::Values(BTreeMap::new())
    }
}

impl AgentEnv {
    pub fn values(&self) -> BTreeMap<String, String> {
        match self {
            Self::Values(values) => values.clone(),
            Self::Names(_) => BTreeMap::new(),
        }
    }

    fn names(&self) -> &[String] {
        match self {
            Self::Values(_) => &[],
            Self::Names(names) => names,
        }
    }
}

impl SandboxTable {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub fn is_open(&self) -> bool {
        self.network == Some(NetworkMode::Open)
    }

    pub fn grants(&self) -> Vec<Grant> {
        let lists = [
            (GrantKey::Readable, &self.readable[..]),
            (GrantKey::Writable, &self.writable),
            (GrantKey::Env, &self.env),
            (GrantKey::Hosts, &self.hosts),
            (GrantKey::Sockets, &self.sockets),
        ];
        grants(&lists).chain(self.ports.iter().map(|port| GrantKey::Ports.of(port))).collect()
    }

    /// The user's word counts over a project's, either way, and the grants of both count.
    pub(super) fn add_users(&mut self, users: Self) {
        self.enabled = users.enabled.or(self.enabled);
        self.network = users.network.or(self.network);
        self.readable.extend(users.readable);
        self.writable.extend(users.writable);
        self.env.extend(users.env);
        self.hosts.extend(users.hosts);
        self.ports.extend(users.ports);
        self.sockets.extend(users.sockets);
    }
}

pub(super) fn grants_of(agent: &AgentTable) -> Vec<Grant> {
    let lists = [
        (GrantKey::Readable, &agent.readable[..]),
        (GrantKey::Writable, &agent.writable),
        (GrantKey::Env, agent.env.names()),
        (GrantKey::Hosts, &agent.hosts),
    ];
    grants(&lists).collect()
}

fn grants(lists: &[(GrantKey, &[String])]) -> impl Iterator<Item = Grant> {
    lists.iter().flat_map(|(key, values)| values.iter().map(|value| key.of(value.trim())))
}

pub(super) fn check(config: &Config) -> Result<()> {
    config.sandbox.grants().iter().try_for_each(|grant| check_grant("sandbox", grant))?;
    for (name, agent) in &config.agents {
        grants_of(agent).iter().try_for_each(|grant| check_grant(&format!("agents.{name}"), grant))?;
    }
    Ok(())
}

fn check_grant(table: &str, Grant { key, value }: &Grant) -> Result<()> {
    let (is_right, what, hint) = match key {
        GrantKey::Hosts => (
            is_host_pattern(value),
            "host",
            "Write a name alone, as in \"docs.example.org\" or \"*.example.com\". For all hosts, set `network = \"open\"` under [sandbox].",
        ),
        GrantKey::Ports => (value != "0", "port", "Give a number from 1 to 65535."),
        GrantKey::Env => (
            !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
            "variable's name",
            "Write the name alone, as in \"TEST_TOKEN\".",
        ),
        GrantKey::Readable | GrantKey::Writable | GrantKey::Sockets => (
            !value.is_empty() && !value.starts_with('$') && !value.contains('*'),
            "path",
            "Name one file or folder, with no variable or pattern. `~` is your home folder.",
        ),
    };
    if is_right {
        Ok(())
    } else {
        Err(wrong(format!("{table}.{} has {value:?}, which is not a valid {what}", key.name()), hint))
    }
}
