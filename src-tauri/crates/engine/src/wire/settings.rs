//! `tripdeck.toml` as a form. Saving changes only the keys that differ, and keeps comments.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Settings {
    /// `default`, then the roles of trips, loops and tickets, as the file has them.
    pub roles: Vec<RoleSetting>,
    /// The file's own agents that have a command.
    pub agents: Vec<AgentSetting>,
    pub checks: Vec<Check>,
    pub setup: Option<String>,
    pub run: Option<String>,
    pub copy: Vec<String>,
    pub link: Vec<String>,
    /// As in `30m`.
    pub turn_timeout: String,
    pub attempts: u32,
    pub coding_iterations: u32,
    pub rollbacks: u32,
    pub ticket_cycles: u32,
    pub budget_usd: Option<f64>,
    pub ask_plan: bool,
    pub ask_rollback: bool,
    pub ask_release: bool,
    /// `None` where the user's own file leaves it to each project.
    pub sandbox: Option<bool>,
    pub writable: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RoleSetting {
    pub role: String,
    /// `None` follows `default`, which itself is then `claude`.
    pub agent: Option<String>,
    pub model: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AgentSetting {
    pub name: String,
    /// Whether it speaks ACP, rather than the command contract.
    pub acp: bool,
    /// Its words, quoted as a shell would need them.
    pub command: String,
    /// Either each `NAME=value` that it gets, or each `NAME` that it is passed from the user's environment.
    pub env: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Check {
    pub name: String,
    pub command: String,
}

/// What sets up and checks a run's code in one repository.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Commands {
    /// The repository's name, if the run is in a workspace.
    pub repo: Option<String>,
    /// Empty for none.
    pub setup: String,
    pub checks: Vec<Check>,
}

/// What the project's manifests suggest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Suggestions {
    pub checks: Vec<Check>,
    pub setup: Option<String>,
    pub copy: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct SettingsView {
    pub path: String,
    pub exists: bool,
    /// Pass it back when saving, so that edits made to the file meanwhile are not overwritten.
    pub settings: Settings,
    pub suggestions: Suggestions,
}

/// A command that `init` has tried on the base.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct TriedCommand {
    /// Its key in `tripdeck.toml`, as in `checks.test`.
    pub key: String,
    pub command: String,
    /// The file that calls for it.
    pub source: String,
    pub seconds: Option<f64>,
    /// Why it is not kept, as in `exited with code 1`.
    pub fault: Option<String>,
    pub advice: Option<String>,
    /// Its last lines, if it is not kept.
    pub output: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct Initialized {
    /// The settings as they were before. A file that was there is left as it is.
    pub view: SettingsView,
    pub tried: Vec<TriedCommand>,
    /// Why the pre-commit hook cannot run, if so.
    pub hook_fault: Option<String>,
    /// The tables for those commands.
    pub tables: String,
}
