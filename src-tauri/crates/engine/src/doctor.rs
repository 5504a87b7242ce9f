//! What is installed, and how to get what is not. It starts no agent.

use std::path::Path;

use tripdeck_agents::Sandbox;

use crate::config::{Agent, Config, FILE_NAME};
use crate::store::Frozen;
use crate::{AgentStatus, Diagnosis, Host, JSON_VERSION, Repository, ToolStatus};

/// The first git with `git merge-tree --write-tree`.
const OLDEST_GIT: (u32, u32) = (2, 38);

fn tool(name: &str, outcome: Result<String, String>) -> ToolStatus {
    ToolStatus { name: name.to_owned(), ok: outcome.is_ok(), detail: outcome.unwrap_or_else(|fault| fault) }
}

impl Host {
    pub fn diagnose(&self, repository: Option<&Repository>) -> Diagnosis {
        let root = repository.map_or(self.home.as_path(), |repository| &repository.git.root);
        let loaded = repository.map(|_| Frozen::read(self, root, 1).map(|frozen| frozen.config));
        let config = loaded.clone().and_then(Result::ok).unwrap_or_default();
        let sandbox = match Sandbox::probe() {
            _ if !config.sandbox.enabled => Ok("switched off; agents can write wherever you can".to_owned()),
            probed => probed.map(|()| "bubblewrap works".to_owned()),
        };
        let mut tools = vec![tool("git", git()), tool("sandbox", sandbox)];
        let found =
            if root.join(FILE_NAME).exists() { "is valid" } else { "is absent, so the defaults apply" };
        tools.extend(
            loaded.map(|loaded| tool(FILE_NAME, loaded.map(|_| found.to_owned()).map_err(|p| p.to_string()))),
        );
        Diagnosis { version: JSON_VERSION, tools, agents: self.agents(&config, root) }
    }

    pub(crate) fn agents(&self, config: &Config, root: &Path) -> Vec<AgentStatus> {
        config.agent_names().into_iter().map(|name| Agent::named(name, config, self, root).status()).collect()
    }
}

fn git() -> Result<String, String> {
    let wanted = format!("install git {}.{} or later", OLDEST_GIT.0, OLDEST_GIT.1);
    let said = tripdeck_git::version().map_err(|error| format!("{error}; {wanted}"))?;
    let version = said.trim_start_matches("git version ");
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) < OLDEST_GIT {
        return Err(format!("{version} is too old; {wanted}"));
    }
    Ok(version.to_owned())
}
