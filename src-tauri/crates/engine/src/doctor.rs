//! What is installed, how to get what is not, and which agents are logged in.

use std::path::Path;
use std::time::Duration;

use tripdeck_agents::{Launch, Login, LoginState, Preset, Sandbox, check_login};

use crate::config::{Agent, Config, FILE_NAME};
use crate::store::Frozen;
use crate::{AgentStatus, Diagnosis, Host, JSON_VERSION, Problem, Repository, ToolStatus, files, forge};

/// The first git with `git merge-tree --write-tree`.
const OLDEST_GIT: (u32, u32) = (2, 38);
const LOGIN_PATIENCE: Duration = Duration::from_secs(60);

fn tool(name: &str, outcome: Result<String, String>) -> ToolStatus {
    ToolStatus { name: name.to_owned(), ok: outcome.is_ok(), detail: outcome.unwrap_or_else(|fault| fault) }
}

impl Host {
    /// With `logins` it starts each installed preset, which takes some seconds.
    pub fn diagnose(&self, repository: Option<&Repository>, logins: bool) -> Diagnosis {
        let root = repository.map_or(self.home.as_path(), |repository| &repository.git.root);
        let loaded = repository.map(|_| Frozen::read(self, root, 1).map(|frozen| frozen.config));
        let config = loaded.clone().and_then(Result::ok).unwrap_or_default();
        let sandbox = match Sandbox::probe() {
            _ if !config.sandbox.enabled => Ok("switched off; agents can write wherever you can".to_owned()),
            probed => probed.map(|()| "bubblewrap works".to_owned()),
        };
        let mut tools = vec![tool("git", git()), tool("sandbox", sandbox), tool("gh", gh())];
        let found =
            if root.join(FILE_NAME).exists() { "is valid" } else { "is absent, so the defaults apply" };
        tools.extend(
            loaded.map(|loaded| tool(FILE_NAME, loaded.map(|_| found.to_owned()).map_err(|p| p.to_string()))),
        );
        let mut agents = self.agents(&config, root);
        std::thread::scope(|scope| {
            let is_installed_preset =
                |agent: &&mut AgentStatus| agent.path.is_some() && Preset::named(&agent.name).is_some();
            for agent in agents.iter_mut().filter(|_| logins).filter(is_installed_preset) {
                scope.spawn(|| {
                    let unknown = |problem: Problem| Login::new(LoginState::Unknown, &problem.message);
                    agent.login = Some(self.login(&agent.name, &config).unwrap_or_else(unknown));
                });
            }
        });
        Diagnosis { version: JSON_VERSION, tools, agents }
    }

    /// It starts in an empty folder, since only a run may start what a repository has configured.
    fn login(&self, name: &str, config: &Config) -> crate::Result<Login> {
        if config.agents.get(name).is_some_and(|table| table.command.is_some() || !table.env.is_empty()) {
            return Ok(Login::new(LoginState::Unknown, &format!("{FILE_NAME} changes how it starts")));
        }
        let (agent, folder) =
            (Agent::named(name, &Config::default(), self, &self.home), self.data_dir().join("empty/login"));
        files::make_dir(&folder)?;
        let sandbox = Sandbox::new(&self.home, &self.cache_home).writable(agent.writable(self));
        let launch = Launch {
            command: agent.command()?,
            env: vec![("PATH".into(), self.path.clone())],
            sandbox: config.sandbox.enabled.then_some(sandbox),
            timeout: LOGIN_PATIENCE,
            cancel: Default::default(),
            folder,
        };
        Ok(crate::runner::runtime(&launch.folder)?.block_on(check_login(&launch)))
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

/// It is optional, so its absence is no problem.
fn gh() -> Result<String, String> {
    if !forge::gh::is_installed() {
        return Ok(
            "not installed; only pull requests and issues need it, from https://cli.github.com".to_owned()
        );
    }
    forge::gh::version().map_err(|problem| problem.to_string())
}
