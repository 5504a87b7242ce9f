//! What a run reads from the primary checkout at its start, so that no agent can change its own gates.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tripdeck_git::{CommitId, Repository};
use tripdeck_plugin_host::Table;
use tripdeck_protocol::system::Detection;
use tripdeck_protocol::text::Language;

use super::detect::FoundCommand;
use super::{Config, completion};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ConfigSnapshot {
    /// Goes up with each reload.
    pub revision: u32,
    pub config: Config,
    pub language: Language,
    pub system: Detection,
    /// The project's own prompt templates, by name.
    pub prompts: BTreeMap<String, String>,
    /// The project's own roles, each with its instructions.
    pub roles: BTreeMap<String, String>,
    /// A workspace's description of itself.
    pub profile: Option<String>,
    pub plugins: Vec<Pin>,
    /// The agents whose variables and arguments are not stored, since those may have keys.
    #[serde(default)]
    pub private_agents: BTreeSet<String>,
    /// The commands in `config` that nobody has configured.
    #[serde(default)]
    pub found: Vec<FoundCommand>,
}

/// What a run keeps of a plugin, so that neither an upgrade nor an edit changes its rules.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub name: String,
    /// `None` if it is not installed, which blocks the run.
    pub digest: Option<String>,
    pub version: Option<String>,
    pub settings: Table,
    /// The names of its capabilities.
    pub granted: Vec<String>,
}

impl ConfigSnapshot {
    /// Adds what the configuration leaves to the project's own files. `repo` names a repository of a workspace.
    pub fn complete(&mut self, git: &Repository, base: &CommitId, repo: Option<&str>) {
        let Some(repo) = repo else {
            self.found = completion::complete(&mut self.config, git, base);
            return;
        };
        let mut own = self.config.in_repo(repo);
        let found = completion::complete(&mut own, git, base);
        completion::unlink_own_code(&mut own.worktree, git);
        self.found.extend(
            found
                .into_iter()
                .map(|found| FoundCommand { key: format!("repos.{repo}.{}", found.key), ..found }),
        );
        let table = self.config.repos.entry(repo.to_owned()).or_default();
        table.checks = Some(own.checks);
        // A workspace has one folder for all its worktrees.
        own.worktree.dir = None;
        table.worktree = Some(own.worktree);
    }

    pub fn remove_credentials(&mut self) {
        for (name, table) in &mut self.config.agents {
            if self.private_agents.contains(name) {
                table.env = Default::default();
                table.command.iter_mut().for_each(|words| words.truncate(1));
            }
        }
    }
}
