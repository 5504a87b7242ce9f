//! The person's own settings, for every repository on this machine, and what all their runs share there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::config::{self, AgentTable, Assignment, Config, FILE_NAME};
use crate::files::{self, Durability};
use crate::{Code, Host, Problem, Result, host};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Personal {
    pub agents: BTreeMap<String, AgentTable>,
    pub roles: BTreeMap<String, Assignment>,
    pub sandbox: PersonalSandbox,
    pub limits: PersonalLimits,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PersonalSandbox {
    /// Their word counts over a project's, either way.
    pub enabled: Option<bool>,
    pub writable: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PersonalLimits {
    /// How many agents and checks may run at once, over all runs.
    pub processes: std::num::NonZeroU32,
}

impl Default for PersonalLimits {
    fn default() -> Self {
        Self { processes: std::num::NonZeroU32::MIN.saturating_add(15) }
    }
}

impl Personal {
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let (file, keys) =
            (path.display().to_string(), toml::from_str::<toml::Table>(text).unwrap_or_default());
        if let Some(key) = ["checks", "plugins", "gates"].into_iter().find(|key| keys.contains_key(*key)) {
            return Err(Problem::new(
                Code::Config,
                format!("{file}: [{key}] is the team's, and your own settings cannot change it."),
            )
            .hint(format!("Remove it there. It belongs in the repository's {FILE_NAME}.")));
        }
        toml::from_str(text).map_err(|error| config::explain(&file, text, &error))
    }

    /// A project's configuration with these agents, roles and sandbox.
    pub fn over(self, mut config: Config) -> Config {
        config.agents.extend(self.agents);
        for (role, own) in self.roles {
            let agent = own.agent.or_else(|| config.roles.get(&role)?.agent.clone());
            config.roles.insert(role, Assignment { agent, ..own });
        }
        config.sandbox.enabled = self.sandbox.enabled.unwrap_or(config.sandbox.enabled);
        config.sandbox.writable.extend(self.sandbox.writable);
        config
    }
}

impl Host {
    /// What holds for this person's runs in a project.
    pub(crate) fn config(&self, root: &Path) -> Result<Config> {
        let config = self.personal()?.over(Config::load(root)?);
        let file = self.personal_path().display().to_string();
        // The project's part has passed by itself.
        config.check().map_err(|problem| Problem {
            message: format!(
                "{file}: {}",
                problem.message.trim_start_matches(FILE_NAME).trim_start_matches(": ")
            ),
            ..problem
        })?;
        Ok(config)
    }

    pub(crate) fn personal_path(&self) -> PathBuf {
        self.config_dir().join("config.toml")
    }

    pub(crate) fn personal(&self) -> Result<Personal> {
        let path = self.personal_path();
        Personal::parse(&path, &files::read_text(&path)?.unwrap_or_default())
    }

    fn pause_path(&self) -> PathBuf {
        self.data_dir().join("paused-at")
    }

    /// Pauses every run on this machine that is running now. Those started later are not affected.
    pub fn pause_all(&self) -> Result<()> {
        files::write(&self.pause_path(), host::instant().as_bytes(), Durability::Cached)
    }

    pub(crate) fn has_paused_all_since(&self, instant: &str) -> bool {
        std::fs::read_to_string(self.pause_path()).is_ok_and(|paused| paused.as_str() >= instant)
    }
}
