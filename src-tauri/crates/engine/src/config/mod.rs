//! `tripdeck.toml`: its keys and their defaults.

mod agent;
mod check;
mod load;
#[cfg(test)]
mod schema;

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub(crate) use agent::{Agent, REHEARSAL_AGENT, expand};
pub(crate) use check::{CheckTable, patterns};
pub(crate) use load::{FILE_NAME, ROLES, explain, suggest, wrong};

use crate::{Choices, RoleChoice};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    /// Agents of your own, or changes to a preset.
    pub agents: BTreeMap<String, AgentTable>,
    /// The agent of each role, and `default` for all others.
    pub roles: BTreeMap<String, Assignment>,
    /// In the order of the file, which is the order in which they run.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, CheckTable>"))]
    pub checks: IndexMap<String, CheckTable>,
    pub limits: Limits,
    pub worktree: WorktreeTable,
    pub commits: CommitsTable,
    pub publish: PublishTable,
    pub gates: Gates,
    pub sandbox: SandboxTable,
    pub ticket: TicketTable,
    /// What differs for one repository of a ticket's workspace.
    pub repos: BTreeMap<String, RepoTable>,
    /// A table switches a plugin on, and holds its settings.
    pub plugins: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentTable {
    pub protocol: Option<AgentProtocol>,
    pub command: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    /// What it may write, beyond what the sandbox allows anyway.
    pub writable: Vec<String>,
    pub model: Option<String>,
    /// The client that `command` starts, where neither name says so.
    pub preset: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum AgentProtocol {
    Command,
    Acp,
}

/// `"claude"`, or `{ agent = "claude", model = "opus" }`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(transform = schema::or_text))]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub(crate) struct Assignment {
    pub agent: Option<String>,
    pub model: Option<String>,
}

/// Reads a table, or a text as its main key. An untagged enum would too, but would hide which key is wrong.
macro_rules! text_or_table {
    ($table:ident, $expected:literal, $from_text:expr) => {
        impl serde::Serialize for $table {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Self::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $table {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Either;
                impl<'de> serde::de::Visitor<'de> for Either {
                    type Value = $table;
                    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                        out.write_str($expected)
                    }
                    fn visit_str<E>(self, text: &str) -> Result<$table, E> {
                        Ok($from_text(text.to_owned()))
                    }
                    fn visit_map<A: serde::de::MapAccess<'de>>(self, table: A) -> Result<$table, A::Error> {
                        $table::deserialize(serde::de::value::MapAccessDeserializer::new(table))
                    }
                }
                deserializer.deserialize_any(Either)
            }
        }
    };
}
use text_or_table;

text_or_table!(Assignment, "an agent's name, or a table with `agent` and `model`", |name| Assignment {
    agent: Some(name),
    model: None
});

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    /// For one attempt, check, set-up or commit.
    pub turn_timeout: Timeout,
    /// Per turn.
    pub attempts: u32,
    /// Fixes per plan, and per follow-up.
    pub coding_iterations: u32,
    /// Proposals by agents.
    pub rollbacks: u32,
    /// How often each stage of a ticket may fail.
    pub ticket_cycles: u32,
    pub ci_timeout: Timeout,
    /// How long CI may take to list its checks. A ticket waits this long before it reports a pass, or that no CI ran.
    pub ci_start: Timeout,
    /// For one run.
    pub budget_usd: Option<f64>,
    pub tokens: Option<u64>,
    /// Starts of an agent, so every attempt counts.
    pub turns: Option<u32>,
    /// Time in which an agent or a check of the run was running.
    pub hours: Option<f64>,
    /// Whether a run waits out a provider's limit by itself, and the first wait where the provider names no end.
    pub wait_for_provider: bool,
    pub provider_pause: Timeout,
}

impl Default for Limits {
    fn default() -> Self {
        let [turn_timeout, ci_timeout, provider_pause] =
            [30, 120, 1].map(|minutes| Timeout(Duration::from_secs(minutes * 60)));
        Self {
            turn_timeout,
            attempts: 3,
            coding_iterations: 5,
            rollbacks: 2,
            ticket_cycles: 3,
            ci_timeout,
            ci_start: Timeout(Duration::from_secs(60)),
            budget_usd: None,
            tokens: None,
            turns: None,
            hours: None,
            wait_for_provider: true,
            provider_pause,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Timeout(pub Duration);

impl TryFrom<String> for Timeout {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let duration = humantime::parse_duration(text.trim()).ok().filter(|duration| !duration.is_zero());
        // To the parser a capital M is a month, which nobody means here.
        let duration = duration.filter(|_| !text.trim().ends_with('M'));
        duration
            .map(Self)
            .ok_or_else(|| format!("\"{text}\" is not a length of time such as \"90s\", \"30m\" or \"2h\""))
    }
}

impl From<Timeout> for String {
    fn from(timeout: Timeout) -> Self {
        humantime::format_duration(timeout.0).to_string()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WorktreeTable {
    /// The folder that new worktrees are made in. By default it is in your data folder, outside the checkout.
    pub dir: Option<String>,
    /// A shell line for a new checkout.
    pub setup: Option<String>,
    /// Starts the product, for a person to try.
    pub run: Option<String>,
    /// Paths that are copied from the primary checkout, and never committed.
    pub copy: Vec<String>,
    /// The same, linked.
    pub link: Vec<String>,
    /// The variables that each get a free port, if not just `PORT`.
    pub ports: Option<Vec<String>>,
}

impl WorktreeTable {
    pub fn port_variables(&self) -> Vec<String> {
        self.ports.clone().unwrap_or_else(|| vec!["PORT".to_owned()])
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CommitsTable {
    /// A template for the subjects of a trip's commits.
    pub subject: Option<String>,
    /// Folders and patterns that agents may commit although they look like junk.
    pub allow: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PublishTable {
    /// Whether a merge or a pull request is one commit, without the run's documents. By default it is, unless
    /// the base tracks such documents.
    pub code_only: Option<bool>,
    /// The name of a pull request's branch, with `{name}` in it.
    pub branch: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TicketTable {
    /// With `{key}` and `{description}` in it.
    pub branch: String,
    /// The branch that lanes start from, if not the one that each clone is on.
    pub base: Option<String>,
}

impl Default for TicketTable {
    fn default() -> Self {
        Self { branch: "{key}-{description}".to_owned(), base: None }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RepoTable {
    pub base: Option<String>,
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, CheckTable>>"))]
    pub checks: Option<IndexMap<String, CheckTable>>,
    pub worktree: Option<WorktreeTable>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Gates {
    pub plan: Gate,
    pub rollback: RollbackGate,
    /// Tickets ask unless this says `auto`.
    pub release: Option<Gate>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Gate {
    #[default]
    Auto,
    Ask,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum RollbackGate {
    #[default]
    Agents,
    Ask,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SandboxTable {
    pub enabled: bool,
    pub writable: Vec<String>,
}

impl Default for SandboxTable {
    fn default() -> Self {
        Self { enabled: true, writable: Vec::new() }
    }
}

impl Config {
    /// Who plays a role. A model goes with the agent that it was named for, and no other.
    pub fn choice(&self, role: &str) -> RoleChoice {
        let [own, default] = [role, "default"].map(|key| self.roles.get(key).cloned().unwrap_or_default());
        let default_agent = default.agent.unwrap_or_else(|| "claude".to_owned());
        let agent = own.agent.unwrap_or_else(|| default_agent.clone());
        let model = own.model.or(default.model.filter(|_| agent == default_agent));
        let model = model.or_else(|| self.agents.get(&agent)?.model.clone());
        RoleChoice { role: role.to_owned(), agent, model }
    }

    /// This configuration with what a person chose for one run.
    pub fn with(&self, choices: &Choices) -> Self {
        let mut config = self.clone();
        let everyone = self.roles.keys().map(String::as_str).chain(["default"]);
        let general = everyone.filter_map(|role| Some((role, choices.agent.as_ref()?, None)));
        let single =
            choices.roles.iter().map(|choice| (choice.role.as_str(), &choice.agent, choice.model.clone()));
        for (role, agent, model) in general.chain(single) {
            let before = self.choice(role);
            let model = model.or(before.model.filter(|_| before.agent == *agent));
            config.roles.insert(role.to_owned(), Assignment { agent: Some(agent.clone()), model });
        }
        config.limits.budget_usd = choices.budget_usd.or(self.limits.budget_usd);
        if let Some(ask) = choices.ask_plan {
            config.gates.plan = if ask { Gate::Ask } else { Gate::Auto };
        }
        if let Some(ask) = choices.ask_rollback {
            config.gates.rollback = if ask { RollbackGate::Ask } else { RollbackGate::Agents };
        }
        if let Some(ask) = choices.ask_release {
            config.gates.release = Some(if ask { Gate::Ask } else { Gate::Auto });
        }
        config
    }

    /// This configuration as it holds in one repository of a workspace.
    pub fn in_repo(&self, repo: &str) -> Self {
        let own = self.repos.get(repo).cloned().unwrap_or_default();
        Self {
            checks: own.checks.unwrap_or_else(|| self.checks.clone()),
            worktree: own.worktree.unwrap_or_else(|| self.worktree.clone()),
            repos: BTreeMap::new(),
            ..self.clone()
        }
    }

    pub fn asks_release(&self) -> bool {
        self.gates.release != Some(Gate::Auto)
    }

    /// The tables that differ from `other`'s.
    pub fn changed_tables(&self, other: &Self) -> Vec<String> {
        let [ours, theirs] = [self, other].map(|config| serde_json::to_value(config).unwrap_or_default());
        let tables = ours.as_object().into_iter().flatten();
        tables.filter(|(name, value)| theirs[name] != **value).map(|(name, _)| format!("[{name}]")).collect()
    }
}
