//! The user's own settings, for every repository on this machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tripdeck_protocol::pattern;

use super::{AgentTable, Assignment, Config, FILE_NAME, SandboxTable, explain, validate};
use crate::sys::{Code, Host, Problem, Result, files};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserConfig {
    pub agents: BTreeMap<String, AgentTable>,
    pub roles: BTreeMap<String, Assignment>,
    pub sandbox: SandboxTable,
    pub limits: UserLimits,
    pub notify: NotifyTable,
    pub hosts: BTreeMap<String, HostTable>,
    /// From the tables that name nothing else. Those leave the project's description of the agent as it is.
    #[serde(skip)]
    fallbacks: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostTable {
    /// The words that run a program there.
    pub command: Vec<String>,
}

impl HostTable {
    pub fn is_name(name: &str) -> bool {
        // On Windows the folders of a host with one letter would be those of a drive.
        let shortest = if cfg!(windows) { 2 } else { 1 };
        pattern!(r"^[A-Za-z0-9]+([._-]+[A-Za-z0-9]+)*$").is_match(name)
            && !name.contains("..")
            && (shortest..=64).contains(&name.len())
    }

    pub fn check(&self, name: &str) -> Result<()> {
        if !Self::is_name(name) {
            return Err(Problem::new(Code::Config, format!("`{name}` cannot be a host's name.")).hint(
                "Use 2 to 64 letters, digits, hyphens and dots, as in build-box. A user or a port goes into its command, as in `ssh me@box`.",
            ));
        }
        if self.command.first().is_none_or(|program| program.trim().is_empty()) {
            return Err(Problem::new(Code::Config, format!("[hosts.{name}] names no program."))
                .hint(format!("Give it one, as in command = [\"ssh\", \"{name}\"].")));
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NotifyTable {
    /// A shell line that gets each event as JSON.
    pub command: Option<String>,
    /// Whether the system shows each event.
    pub desktop: bool,
}

impl Default for NotifyTable {
    fn default() -> Self {
        Self { command: None, desktop: true }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserLimits {
    /// How many agents and checks may run at once, over all runs.
    pub processes: std::num::NonZeroU32,
    /// Whether the machine is kept from sleeping while runs work.
    pub keep_awake: bool,
}

impl Default for UserLimits {
    fn default() -> Self {
        Self { processes: std::num::NonZeroU32::MIN.saturating_add(15), keep_awake: true }
    }
}

impl UserConfig {
    pub fn path(host: &Host) -> PathBuf {
        host.config_dir().join("config.toml")
    }

    pub fn load(host: &Host) -> Result<Self> {
        let path = Self::path(host);
        Self::parse(&path, &files::read_text(&path)?.unwrap_or_default())
    }

    /// What applies to this user's runs in a project.
    pub fn applied(host: &Host, root: &Path) -> Result<Config> {
        let config = Self::load(host)?.over(Config::load(root)?);
        // The project's part has passed by itself.
        validate(&config).map_err(|problem| Self::blame(host, problem))?;
        Ok(config)
    }

    /// A mistake in the settings, as one in the user's own file.
    pub fn blame(host: &Host, problem: Problem) -> Problem {
        let cause = problem.message.trim_start_matches(FILE_NAME).trim_start_matches(": ");
        Problem { message: format!("{}: {cause}", Self::path(host).display()), ..problem }
    }

    /// The agents with variables, and those of these settings, whose arguments are as private.
    pub fn private_agents(&self, config: &Config) -> BTreeSet<String> {
        let private = config
            .agents
            .iter()
            .filter(|(name, table)| !table.env.values().is_empty() || self.agents.contains_key(*name));
        private.map(|(name, _)| name.clone()).collect()
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let file = path.display().to_string();
        let keys = toml::from_str::<toml::Table>(text).unwrap_or_default();
        if let Some(key) =
            ["checks", "plugins", "gates", "merge", "ci"].into_iter().find(|key| keys.contains_key(*key))
        {
            return Err(Problem::new(
                Code::Config,
                format!("{file}: [{key}] is a team setting, and your own settings cannot change it."),
            )
            .hint(format!("Remove it there. It belongs in the repository's {FILE_NAME}.")));
        }
        let mut own: Self = toml::from_str(text).map_err(|error| explain(&file, text, &error))?;
        for (name, table) in &own.hosts {
            table
                .check(name)
                .map_err(|problem| Problem { message: format!("{file}: {}", problem.message), ..problem })?;
        }
        let is_only_fallback = |_: &String, table: &mut AgentTable| {
            table.fallback.is_some()
                && *table == AgentTable { fallback: table.fallback.clone(), ..AgentTable::default() }
        };
        let only_fallbacks = own.agents.extract_if(.., is_only_fallback);
        own.fallbacks = only_fallbacks.filter_map(|(name, table)| Some((name, table.fallback?))).collect();
        Ok(own)
    }

    /// A project's configuration with these agents, roles and sandbox.
    pub fn over(self, mut config: Config) -> Config {
        config.agents.extend(self.agents);
        for (name, fallback) in self.fallbacks {
            if config.agent_names().contains(&name.as_str()) {
                config.agents.entry(name).or_default().fallback = Some(fallback);
            }
        }
        for (role, own) in self.roles {
            let projects = config.roles.remove(&role).unwrap_or_default();
            let mcp = [own.mcp, projects.mcp].concat();
            // One that only grants servers leaves the cast alone.
            let model = if own.agent.is_none() { own.model.or(projects.model) } else { own.model };
            let effort = if own.agent.is_none() { own.effort.or(projects.effort) } else { own.effort };
            config.roles.insert(role, Assignment { agent: own.agent.or(projects.agent), model, effort, mcp });
        }
        config.sandbox.add_users(self.sandbox);
        config
    }
}
