//! `tripdeck.toml` for people who would rather not open it.

mod edit;
mod suggest;

pub(crate) use suggest::suggested_setup;

use std::path::{Path, PathBuf};

use tripdeck_agents::Preset;
use tripdeck_protocol::text::encode_like;

pub(crate) use edit::set;

use crate::config::{AgentProtocol, Config, FILE_NAME, Gate, ROLES, RollbackGate};
use crate::files::{self, Durability};
use crate::personal::Personal;
use crate::{
    AgentSetting, Check, Code, Host, Problem, Repository, Result, RoleSetting, Settings, SettingsView,
    Suggestions,
};

impl Repository {
    fn settings_path(&self) -> PathBuf {
        self.git.root.join(FILE_NAME)
    }

    pub fn settings(&self) -> Result<SettingsView> {
        Ok(SettingsView {
            path: self.settings_path().display().to_string(),
            exists: self.settings_path().exists(),
            settings: Settings::of(&Config::load(&self.git.root)?),
            suggestions: suggest::from_manifests(&self.git.root),
        })
    }

    /// Writes what differs between `before` and `after`, if the file is then still valid.
    pub fn save_settings(&self, before: &Settings, after: &Settings) -> Result<()> {
        self.edit_settings(|text| edit::apply(text, before, after))
    }

    pub(crate) fn edit_settings(&self, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        edit_file(&self.settings_path(), |text| Config::parse(text).map(drop), change)
    }

    /// Writes a first `tripdeck.toml` with what the manifests suggest. One that exists is left alone.
    pub fn init(&self) -> Result<SettingsView> {
        let view = self.settings()?;
        if !view.exists {
            let (before, found) = (&view.settings, view.suggestions.clone());
            let mut after =
                Settings { checks: found.checks, setup: found.setup, copy: found.copy, ..before.clone() };
            let installed = self
                .host
                .agents(&Config::default(), &self.git.root)
                .into_iter()
                .find(|agent| agent.path.is_some());
            after.roles[0].agent = Some(installed.map_or_else(|| "claude".to_owned(), |agent| agent.name));
            self.save_settings(before, &after)?;
        }
        Ok(view)
    }
}

impl Host {
    /// The person's own file as a form, of which only the roles, the agents and the sandbox apply.
    pub fn personal_settings(&self) -> Result<SettingsView> {
        let (path, personal) = (self.personal_path(), self.personal()?);
        Ok(SettingsView {
            path: path.display().to_string(),
            exists: path.exists(),
            settings: Settings {
                sandbox: personal.sandbox.enabled,
                ..Settings::of(&personal.over(Config::default()))
            },
            suggestions: Suggestions::default(),
        })
    }

    pub fn save_personal_settings(&self, before: &Settings, after: &Settings) -> Result<()> {
        let path = self.personal_path();
        // It may come to hold keys.
        if !self.config_dir().exists() {
            files::make_private_dir(&self.config_dir())?;
        }
        edit_file(
            &path,
            |text| Personal::parse(&path, text).map(drop),
            |text| edit::apply(text, before, after),
        )
    }
}

/// Changes a file's text if it is valid before and after, and keeps its encoding and its line ends.
fn edit_file(
    path: &Path,
    check: impl Fn(&str) -> Result<()>,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<()> {
    // Through a link, as a dotfiles manager makes them, and not over it.
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (bytes, text) =
        (files::read(&path)?.unwrap_or_default(), files::read_text(&path)?.unwrap_or_default());
    check(&text)?;
    let edited = change(&text)?;
    check(&edited)?;
    files::write(&path, &encode_like(&bytes, &edited), Durability::OnDisk)
}

impl Settings {
    fn of(config: &Config) -> Self {
        let role = |role: &str| {
            let assignment = config.roles.get(role).cloned().unwrap_or_default();
            RoleSetting { role: role.to_owned(), agent: assignment.agent, model: assignment.model }
        };
        let agents = config.agents.iter().filter_map(|(name, table)| {
            let by_preset = table.preset.is_some() || Preset::named(name).is_some();
            let acp = table.protocol.map_or(by_preset, |protocol| protocol == AgentProtocol::Acp);
            Some(AgentSetting {
                name: name.clone(),
                acp,
                command: shlex::try_join(table.command.as_ref()?.iter().map(String::as_str)).ok()?,
            })
        });
        Self {
            roles: ROLES.map(role).to_vec(),
            agents: agents.collect(),
            checks: config
                .checks
                .iter()
                .map(|(name, check)| Check { name: name.clone(), command: check.run.clone() })
                .collect(),
            setup: config.worktree.setup.clone(),
            run: config.worktree.run.clone(),
            copy: config.worktree.copy.clone(),
            link: config.worktree.link.clone(),
            turn_timeout: config.limits.turn_timeout.into(),
            attempts: config.limits.attempts,
            coding_iterations: config.limits.coding_iterations,
            rollbacks: config.limits.rollbacks,
            ticket_cycles: config.limits.ticket_cycles,
            ask_release: config.asks_release(),
            budget_usd: config.limits.budget_usd,
            ask_plan: config.gates.plan == Gate::Ask,
            ask_rollback: config.gates.rollback == RollbackGate::Ask,
            sandbox: Some(config.sandbox.enabled),
            writable: config.sandbox.writable.clone(),
        }
    }
}

fn invalid(cause: String, hint: &str) -> Problem {
    Problem::new(Code::Config, cause).hint(hint)
}
