//! The tables of `tripdeck.toml`, with their keys and defaults.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{AgentEnv, CheckTable};

/// How many ports a run has.
pub const PORTS: u16 = 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AgentTable {
    pub protocol: Option<AgentProtocol>,
    pub command: Option<Vec<String>>,
    pub env: AgentEnv,
    /// What it may read, write and reach, beyond what the sandbox allows anyway.
    pub readable: Vec<String>,
    pub writable: Vec<String>,
    pub hosts: Vec<String>,
    pub model: Option<String>,
    /// The client that `command` starts, where neither name says so.
    pub preset: Option<String>,
    /// The agent that takes its turns while it has reached a usage limit.
    pub fallback: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum AgentProtocol {
    Command,
    Acp,
}

/// `"claude"`, or `{ agent = "claude", model = "opus" }`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(transform = super::schema::or_text))]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Assignment {
    pub agent: Option<String>,
    pub model: Option<String>,
    /// How hard it thinks, in its client's words, such as `low` or `high`.
    pub effort: Option<String>,
    /// The user's own MCP servers that the role may use.
    pub mcp: Vec<String>,
}

/// Reads a table, or a text as its main key. An untagged enum would too, but would hide which key is wrong.
macro_rules! text_or_table {
    ($table:ident, $expected:literal, $from_text:expr) => {
        impl serde::Serialize for $table {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                Self::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $table {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                struct Either;
                impl<'de> serde::de::Visitor<'de> for Either {
                    type Value = $table;
                    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                        out.write_str($expected)
                    }
                    fn visit_str<E>(self, text: &str) -> std::result::Result<$table, E> {
                        Ok($from_text(text.to_owned()))
                    }
                    fn visit_map<A: serde::de::MapAccess<'de>>(
                        self,
                        table: A,
                    ) -> std::result::Result<$table, A::Error> {
                        $table::deserialize(serde::de::value::MapAccessDeserializer::new(table))
                    }
                }
                deserializer.deserialize_any(Either)
            }
        }
    };
}
pub(super) use text_or_table;

text_or_table!(Assignment, "an agent's name, or a table with `agent` and `model`", |name| Assignment {
    agent: Some(name),
    ..Assignment::default()
});

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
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
    /// Whether a run waits out a provider's limit automatically, and the first wait where the provider names no end.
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
pub struct Timeout(pub Duration);

impl TryFrom<String> for Timeout {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match humantime::parse_duration(text.trim()) {
            // To the parser a capital M is a month, which nobody means here.
            Ok(duration) if !duration.is_zero() && !text.trim().ends_with('M') => Ok(Self(duration)),
            _ => Err(format!("\"{text}\" is not a length of time such as \"90s\", \"30m\" or \"2h\"")),
        }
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
pub struct WorktreeTable {
    /// The folder that new worktrees are made in. By default it is outside the checkout.
    pub dir: Option<String>,
    /// A shell line for a new checkout.
    pub setup: Option<String>,
    /// Starts the product, for you to try.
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
pub struct CommitsTable {
    /// A template for the subjects of a trip's commits.
    pub subject: Option<String>,
    /// Folders and patterns that agents may commit although they look like junk.
    pub allow: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PublishTable {
    /// Whether a merge or a pull request is one commit, without the run's documents. By default it is, unless
    /// the base tracks such documents.
    pub code_only: Option<bool>,
    /// The name of a pull request's branch, with `{name}` in it.
    pub branch: Option<String>,
}

/// What `tripdeck check --base` does. It is read from the base.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CiTable {
    /// Whether the waivers in a branch's commits let their findings through.
    pub waivers: bool,
    /// What a role policy's question counts as, since nobody can answer it there.
    pub ask: AskInCi,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum AskInCi {
    #[default]
    Warning,
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MergeTable {
    /// The least evidence with which a task merges automatically.
    pub evidence: LeastEvidence,
    /// How often the queue sends one run back to its builder.
    pub attempts: u32,
    /// Whether the queue opens pull requests. By default it does where the forge protects the base.
    pub pull_request: Option<bool>,
}

impl Default for MergeTable {
    fn default() -> Self {
        Self { evidence: LeastEvidence::Checked, attempts: 3, pull_request: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum LeastEvidence {
    Checked,
    Proved,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TicketTable {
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
pub struct RepoTable {
    pub base: Option<String>,
    #[cfg_attr(test, schemars(with = "Option<std::collections::BTreeMap<String, CheckTable>>"))]
    pub checks: Option<IndexMap<String, CheckTable>>,
    pub worktree: Option<WorktreeTable>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Gates {
    pub plan: Gate,
    pub rollback: RollbackGate,
    /// Tickets ask unless this says `auto`.
    pub release: Option<Gate>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    #[default]
    Auto,
    Ask,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RollbackGate {
    #[default]
    Agents,
    Ask,
}
